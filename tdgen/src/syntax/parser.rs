//! Runs the grammar, and words its faults.

use pest::{Parser as _, Token};

use super::preprocess::is_word_byte;
use super::tree::Entry;
use super::{Program, Tree};
use crate::source::Span;
use crate::{Error, limits};

#[derive(pest_derive::Parser)]
#[grammar = "syntax/tablegen.pest"]
struct Grammar;

/// Stack enough for [`limits::SYNTAX_DEPTH`] in an unoptimised build. pest stops before it runs out.
pub(crate) const PARSER_STACK_BYTES: usize = 16 << 20;

/// How many nodes are worth a message to the evaluator's thread.
const BATCH_NODES: usize = 1024;

const STATEMENT_KEYWORDS: [&str; 13] = [
    "assert",
    "class",
    "def",
    "defm",
    "defset",
    "deftype",
    "defvar",
    "dump",
    "foreach",
    "if",
    "include",
    "let",
    "multiclass",
];

/// Yields a program's statements in batches, up to and including its first syntax error.
pub(crate) struct Parser<'s> {
    program: &'s Program,
    position: usize,
    error: Option<Error>,
}

impl<'s> Parser<'s> {
    pub fn new(program: &'s Program) -> Self {
        Parser { program, position: 0, error: None }
    }

    fn parse_statement(&mut self, entries: &mut Vec<Entry>, open: &mut Vec<usize>) -> Result<(), Error> {
        let (text, base) = (&self.program.text, self.position);
        let pairs = Grammar::parse(Rule::top_level, &text[base..]).map_err(|_| self.too_deep(base))?;
        for token in pairs.tokens() {
            match token {
                Token::Start { rule, pos } => {
                    let start = base + pos.pos();
                    if let Some(wanted) = wanted_by(rule) {
                        return Err(self.missing(rule, wanted, start, open.iter().map(|&it| entries[it])));
                    }
                    if open.len() > 2 * limits::SYNTAX_DEPTH {
                        return Err(self.too_deep(start));
                    }
                    // The grammar leaves an opening bracket or `!` outside the rule that it selects.
                    let start = (start - usize::from(follows_sigil(rule))) as u32;
                    open.push(entries.len());
                    entries.push(Entry { rule, span: Span { start, end: start }, descendants: 0 });
                }
                Token::End { rule, pos } => {
                    let index = open.pop().expect("pest ends only what it started");
                    self.position = base + pos.pos();
                    let end = self.position - usize::from(text.as_bytes()[self.position - 1] == b' ');
                    let descendants = (entries.len() - index - 1) as u32;
                    let span = Span { start: entries[index].span.start, end: end as u32 };
                    entries[index] = Entry { rule, span, descendants };
                    match rule {
                        Rule::Value if entries[index + 1].descendants + 1 == descendants => {
                            entries.remove(index);
                        }
                        Rule::Name => self.check_name(span, open.last().map(|&it| entries[it].rule))?,
                        Rule::TypeName => self.check_type_name(span, open.iter().map(|&it| entries[it]))?,
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    fn check_name(&self, span: Span, parent: Option<Rule>) -> Result<(), Error> {
        let name = &self.program.text[span.start as usize..span.end as usize];
        let in_value = matches!(parent, Some(Rule::Value | Rule::ObjectName));
        let is_reserved = match name {
            "true" | "false" => !in_value,
            "bit" | "bits" | "code" | "dag" | "else" | "field" | "in" | "int" | "list" | "string"
            | "then" => true,
            _ => name.starts_with(|c: char| c.is_ascii_lowercase()) && STATEMENT_KEYWORDS.contains(&name),
        };
        if !is_reserved {
            return Ok(());
        }
        let wanted = if in_value { "a value" } else { "a name" };
        Err(Error::new(format!("expected {wanted}, found the keyword `{name}`"))
            .with_label(self.program.sources.place(span), format!("expected {wanted}")))
    }

    fn check_type_name(&self, span: Span, open: impl DoubleEndedIterator<Item = Entry>) -> Result<(), Error> {
        let Program { text, sources, .. } = self.program;
        let name = &text[span.start as usize..span.end as usize];
        match open.rev().nth(1) {
            Some(body) if body.rule == Rule::Body && STATEMENT_KEYWORDS.contains(&name) => {
                Err(Error::new(format!("expected a field, found the keyword `{name}`"))
                    .with_label(sources.place(span), "expected a field")
                    .with_label(sources.place(self.token_at(body.span.start as usize)), "this is still open")
                    .with_help("a record's body holds no statements; is a `}` missing?"))
            }
            _ => Ok(()),
        }
    }

    fn too_deep(&self, position: usize) -> Error {
        let limit = limits::SYNTAX_DEPTH;
        Error::new(format!("statements and values nest more than {limit} deep"))
            .with_label(self.program.sources.place(self.token_at(position)), "")
    }

    fn token_at(&self, start: usize) -> Span {
        let rest = &self.program.text[start..];
        let word = rest.bytes().take(80).take_while(|&byte| is_word_byte(byte)).count();
        let length = word.max(rest.chars().next().map_or(0, char::len_utf8));
        Span { start: start as u32, end: (start + length) as u32 }
    }

    fn missing(
        &self,
        rule: Rule,
        wanted: &str,
        position: usize,
        mut open: impl DoubleEndedIterator<Item = Entry>,
    ) -> Error {
        let Program { text, sources, .. } = self.program;
        let position = position + usize::from(text[position..].starts_with(' '));
        let span = self.token_at(position);
        let token = &text[span.start as usize..span.end as usize];
        let found = match token {
            "" => "the end of the file".to_owned(),
            "\"" => "a string".to_owned(),
            _ => format!("`{token}`"),
        };
        let mut error = Error::new(format!("expected {wanted}, found {found}"));
        let last = text.floor_char_boundary(text[..position].trim_end().len().saturating_sub(1));
        let previous = sources.place(Span { start: last as u32, end: last as u32 + 1 });
        let next = sources.place(span);
        let ends_line = matches!(rule, Rule::WantSemicolon | Rule::WantCommaOrSemicolon | Rule::WantBody)
            && (next.source.name != previous.source.name || next.line() != previous.line());
        error = if token.is_empty() || ends_line {
            error.with_label(previous, format!("expected {wanted} after this"))
        } else {
            error.with_label(next, format!("expected {wanted}"))
        };
        let innermost = open.next_back();
        let wants_closing = !matches!(rule, Rule::WantValue | Rule::WantSemicolon);
        if let Some(entry) = innermost.filter(|entry| is_bracketed(entry.rule) && wants_closing) {
            let opening = sources.place(self.token_at(entry.span.start as usize));
            if token.is_empty() || opening.line() != sources.place(span).line() {
                error = error.with_label(opening, "this is still open");
            }
        }
        match rule {
            Rule::WantStatement | Rule::WantStatementOrCloseBrace => match token {
                ";" if text[..position].ends_with('}') => error.with_help("no `;` follows a closing `}`"),
                "#" => error.with_help("the directives are #define, #ifdef, #ifndef, #else and #endif"),
                _ => error.with_suggestion(token, STATEMENT_KEYWORDS),
            },
            Rule::WantBody if token == "=" || token.starts_with(char::is_alphabetic) => {
                error.with_help("parents follow a `:`, with a `,` between each two")
            }
            Rule::WantName if token == "=" && innermost.is_some_and(|it| it.rule == Rule::Declaration) => {
                error.with_help("write `let` to set a field that exists, or a type to declare a new one")
            }
            _ => error,
        }
    }
}

impl<'s> Iterator for Parser<'s> {
    type Item = Result<Tree<'s>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let text = &self.program.text;
        let (mut entries, mut open) = (Vec::with_capacity(2 * BATCH_NODES), Vec::new());
        while self.position < text.len() && entries.len() < BATCH_NODES {
            let complete = entries.len();
            if let Err(error) = self.parse_statement(&mut entries, &mut open) {
                entries.truncate(complete);
                self.position = text.len();
                self.error = Some(error);
            }
        }
        if entries.is_empty() { self.error.take().map(Err) } else { Some(Ok(Tree { text, entries })) }
    }
}

fn follows_sigil(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, Arguments | BitList | BitRange | Cond | Dag | ElementType | List | Operation | Slice)
}

fn is_bracketed(rule: Rule) -> bool {
    follows_sigil(rule) || matches!(rule, Rule::Block | Rule::Body)
}

/// What a rule that marks a fault stands in for.
fn wanted_by(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::WantBody => "`{` or `;`",
        Rule::WantCloseAngle => "`>`",
        Rule::WantColon => "`:`",
        Rule::WantComma => "`,`",
        Rule::WantCommaOrCloseAngle => "`,` or `>`",
        Rule::WantCommaOrCloseBrace => "`,` or `}`",
        Rule::WantCommaOrCloseBracket => "`,` or `]`",
        Rule::WantCommaOrCloseParenthesis => "`,` or `)`",
        Rule::WantCommaOrIn => "`,` or `in`",
        Rule::WantCommaOrSemicolon => "`,` or `;`",
        Rule::WantDagName => "a `$name`",
        Rule::WantEquals => "`=`",
        Rule::WantFieldOrCloseBrace => "a field, `let` or `}`",
        Rule::WantIn => "`in`",
        Rule::WantInteger => "a number",
        Rule::WantName => "a name",
        Rule::WantOpenBrace => "`{`",
        Rule::WantOpenParenthesis => "`(`",
        Rule::WantOperator => "the name of an operator",
        Rule::WantSemicolon => "`;`",
        Rule::WantStatement => "a statement, such as `def`, `class` or `let`",
        Rule::WantStatementOrCloseBrace => "a statement or `}`",
        Rule::WantThen => "`then`",
        Rule::WantType => "a type",
        Rule::WantValue => "a value",
        _ => return None,
    })
}
