//! Seeded random TableGen programs: mostly well typed, with every statement and operator.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Bit,
    Int,
    Text,
    Nibble,
    Dag,
    Record,
    Ints,
    Texts,
    Records,
}

use Type::*;

const TYPES: [(Type, &str); 9] = [
    (Bit, "bit"),
    (Int, "int"),
    (Text, "string"),
    (Nibble, "bits<4>"),
    (Dag, "dag"),
    (Record, "Node"),
    (Ints, "Numbers"),
    (Texts, "list<string>"),
    (Records, "list<Node>"),
];

const PREAMBLE: &str = r#"deftype Numbers = list<int>;
class Node<int n, string s = "n" # n> { int N = n; string S = s; bits<4> B = !and(n, 15); }
class Tagged { bit Tag = 1; }
def op : Node<1>; def a : Node<2>, Tagged; def b : Node<-3, "bee">;
"#;

/// Forms of each type, with holes. `$x` is a value of exactly the type with that letter and `~x` one
/// that converts to it. `@x` names a variable of that type for the rest of the form, and `%` uses the
/// last such. The first string of each pair holds the forms without holes.
fn forms(ty: Type) -> (&'static str, &'static str) {
    match ty {
        Bit => (
            "!eq(1, 1)|!lt(1, 0)",
            r#"!eq($i, ~i)|!ne($s, $s)|!lt(~i, $i)|!le($s, $s)|!gt($i, $i)|!ge($n, $n)|!eq($r, $r)|!ne($r, a)
            |!match($s, "^[a-n]+[0-9]*$")|!if(~b, $b, $b)|!cond(~b: $b, true: $b)|!cast<bit>($b)|a.Tag"#,
        ),
        Int => (
            "0|1|2|3|5|7|-1|true|false|0x0c|+4|9000000000",
            r#"!add(~i, ~i)|!add($i, $i, $i)|!sub(~i, $i)|!mul($i, ~i)|!div($i, !or($i, 1))|!and(~i, $i)|!and(0, $i)
            |!or($i, ~i, $i)|!or(-1, $i)|!xor($i, ~i)|!shl($i, !and($i, 7))|!sra($i, 1)|!srl($i, 60)|!not(~i)
            |!logtwo(!add(!and($i, 63), 1))|!size($I)|!size($s)|!size($d)|!empty($S)|!empty($d)|!empty($s)
            |!if(~b, $i, ~i)|!cond(~b: $i, ~b: $i, true: $i)|!head(!listconcat([1], $I))|!head(!listconcat($I, [4])[0,])
            |!find($s, "e")|!find($s # "ab", $s, 1)|!isa<Tagged>($r)|!isa<string>($i)|!exists<Node>($s)
            |!exists<Tagged>("a")|!initialized($d)|!initialized(?)|!cast<int>($n)|!cast<Node>($r).N|Node<$i>.N
            |!foldl($i, $I, @i, @i, !add(%, $i))|!getdagarg<int>(!con((op $i:&k), $d), "k")"#,
        ),
        Text => (
            r#""a"|"b"|""|"Op" "s"|"tab\t\"q\"\\"|[{ code }]|"op""#,
            r##"!strconcat($s, $s)|!strconcat($s, "-", $s)|"p" # $i # $s|"" # $r|"t" # word # 8i|!tolower($s)|!toupper($s)
            |!subst("a", $s, $s)|!substr($s # "xy", 1)|!substr("abcdef", !and($i, 3), 2)|!interleave($S, $s)
            |!interleave($I, ", ")|!cast<string>(~i)|!cast<string>($r)|!repr($d)|!repr($I)|!repr($r)|!repr($n)
            |!if(~b, $s, $s)|!cond(~b: $s, true: $s)|Node<n = $i>.S|Node<$i, s = $s>.S|!cast<Node>($r).S
            |!foldl($s, $S, @s, @s, !strconcat($s, %))|!getdagname(!con((op ?:&first), $d), 0)
            |!getdagopname(!setdagopname($d, $s))"##,
        ),
        Nibble => (
            "0b0110|{1, 0, 0, 1}|0b1111|9{3-0}",
            "{$b, ~b, 0b01}|!cast<bits<4>>(!and($i, 15))|!if(~b, $n, $n)|!cond(~b: $n, true: $n)|Node<$i>.B
            |!cast<bits<4>>($n){0...3}|!cast<bits<4>>($n){3, 1-0, 2}|{!cast<bits<4>>($n){1-0}, 1, $b}",
        ),
        Dag => (
            "(op)|(op a, b:&x)|(op:&top 1, &y)|(? 2)",
            r#"(op $i, $s:&s)|(op $d, $r:&r, ?)|(op 0, $n, $I)|(? $b)|!con($d, $d)|!con($d, (op $i), $d)|!if(~b, $d, $d)
            |!dag(op, [$i, $i], ["p", $s])|!dag(op, $R, ?)|!dag(op, ?, $S)|!setdagop(!setdagop($d, $r), op)
            |!setdagopname($d, $s)|!setdagarg(!con((op 0), $d), 0, $r)|!setdagname(!con((op 0:&z), $d), "z", $s)
            |!foreach(@d, (op a, (op b, a:&in)), !subst(a, b, %))|(!getdagop((op $i)) $s)|(!cast<Node>("op") $i)"#,
        ),
        Record => (
            "a|b|op|Node<4>",
            r#"Node<~i>|Node<$i, $s>|Node<s = $s, n = $i>|!if(~b, $r, $r)|!cond(~b: $r, true: $r)|!subst(a, b, $r)
            |!cast<Node>(!if(~b, "a", "b"))|!head(!listconcat([op], $R))|!getdagop<Node>(!setdagop($d, $r))"#,
        ),
        Ints => (
            "[1, 2, 3]|[]<int>|[0,]|!range(3)",
            "[$i, $i]|[$i]<int>|!listconcat($I, $I)|[$i] # $I|!listsplat($i, !and($i, 3))|!listremove($I, $I)
            |!range(!and($i, 3))|!range($S)|!range(!and($i, 7), 2, -2)|!tail(!listconcat([0], $I))
            |!foreach(@i, $I, !add(%, $i))|!foreach(@r, $R, %.N)|!filter(@i, $I, !lt(%, $i))|!if(~b, $I, $I)
            |!listflatten([$I, $I])|!listconcat([$i, 5, 6], $I)[2...0, 1]|[7, 8, $i][!and($i, 1), [2, 0],]|[$i, 1][0-1]",
        ),
        Texts => (
            r#"["a", "b"]|[]<string>"#,
            r#"[$s, $s]|!listconcat($S, $S, [$s])|!foreach(@i, $I, "e" # %)|!filter(@s, $S, !ne(%, $s))
            |!listsplat($s, 2)|!listremove($S, [$s])|!cond(~b: $S, true: $S)"#,
        ),
        Records => (
            r#"[a, b]|[]<Node>|!instances<Node>("^[ab]$")"#,
            "[$r, $r]|!foreach(@i, $I, Node<%>)|!filter(@r, $R, !isa<Tagged>(%))|!listconcat($R, $R)|!listremove($R, [a])",
        ),
    }
}

#[derive(Clone)]
struct Template {
    name: String,
    /// Each with whether it has a default.
    parameters: Vec<(String, Type, bool)>,
    /// The fields that every def made from it has.
    fields: Vec<(String, Type)>,
}

struct Generator {
    rng: Rng,
    names: usize,
    variables: Vec<(String, Type)>,
    loop_variables: Vec<String>,
    classes: Vec<Template>,
    multiclasses: Vec<Template>,
    in_multiclass: bool,
    /// The class that every def derives from, so that a `let` around anything has a field to set.
    base: Option<Template>,
}

pub fn random_program(seed: u64) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        names: 0,
        variables: Vec::new(),
        loop_variables: Vec::new(),
        classes: Vec::new(),
        multiclasses: Vec::new(),
        in_multiclass: false,
        base: None,
    };
    let mut text = PREAMBLE.to_owned() + &generator.class();
    generator.base = generator.classes.pop();
    for _ in 0..generator.rng.usize(3..9) {
        text += &match generator.rng.usize(..10) {
            0..=2 => generator.class(),
            3 | 4 => generator.multiclass(),
            5 => generator.directives(),
            6 => {
                format!("defset list<Tagged> {} = {{\n{}}}\n", generator.name("set"), generator.statement(1))
            }
            _ => generator.statement(2),
        };
    }
    text
}

impl Generator {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn one_in(&mut self, n: usize) -> bool {
        self.rng.usize(..n) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        self.rng.choice(items).cloned()
    }

    fn any_type(&mut self) -> (Type, &'static str) {
        TYPES[self.rng.usize(..TYPES.len())]
    }

    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outside = self.variables.len();
        let text = write(self);
        self.variables.truncate(outside);
        text
    }

    fn value(&mut self, mut ty: Type, depth: usize) -> String {
        if self.one_in(1500) {
            ty = self.any_type().0;
        }
        let fitting: Vec<_> = self.variables.iter().filter(|it| it.1 == ty).map(|it| it.0.clone()).collect();
        if (depth == 0 && !self.one_in(4) || self.one_in(3))
            && let Some(variable) = self.pick(&fitting)
        {
            return variable;
        }
        let (leaves, operations) = forms(ty);
        let choices: Vec<_> =
            if depth == 0 { leaves } else { operations }.split('|').map(str::trim).collect();
        let form = choices[self.rng.usize(..choices.len())];
        self.scoped(|this| this.fill(form, depth.saturating_sub(1)))
    }

    fn fill(&mut self, form: &str, depth: usize) -> String {
        let (mut text, mut bound) = (String::new(), Vec::<(String, Type)>::new());
        let mut characters = form.chars().peekable();
        while let Some(character) = characters.next() {
            let letter = characters.peek().and_then(|&letter| "bisndrISR".find(letter));
            match (character, letter.map(|index| TYPES[index].0)) {
                ('$', Some(ty)) => text += &self.value(ty, depth),
                ('~', Some(ty)) => text += &self.convertible(ty, depth),
                ('@', Some(ty)) => {
                    bound.push((self.name("v"), ty));
                    text += &bound[bound.len() - 1].0;
                }
                ('%', _) => {
                    text += &bound[bound.len() - 1].0;
                    self.variables.extend(bound.clone());
                    continue;
                }
                _ => {
                    text.push(if character == '&' { '$' } else { character });
                    continue;
                }
            }
            characters.next();
        }
        text
    }

    fn convertible(&mut self, ty: Type, depth: usize) -> String {
        match (ty, self.rng.usize(..6)) {
            (Int, 0) => self.value(Bit, depth),
            (Int, 1) => self.value(Nibble, depth),
            (Bit, 0 | 1) => format!("!and({}, 1)", self.value(Int, depth)),
            (Nibble, 0 | 1) => format!("!and({}, 15)", self.value(Int, depth)),
            _ => self.value(ty, depth),
        }
    }

    fn initialiser(&mut self, ty: Type) -> String {
        let depth = self.rng.usize(..4);
        self.convertible(ty, depth)
    }

    /// Declares template arguments and brings them into scope.
    fn parameters(&mut self, template: &mut Template) -> String {
        let mut declarations = Vec::new();
        for index in 0..self.rng.usize(..4) {
            let ((ty, spelling), name) = (self.any_type(), self.name("p"));
            let has_default = index > 0 && self.rng.bool();
            let default = if has_default { format!(" = {}", self.initialiser(ty)) } else { String::new() };
            declarations.push(format!("{spelling} {name}{default}"));
            template.parameters.push((name.clone(), ty, has_default));
            self.variables.push((name, ty));
        }
        if declarations.is_empty() { String::new() } else { format!("<{}>", declarations.join(", ")) }
    }

    fn reference(&mut self, template: &Template) -> String {
        let (mut arguments, mut by_name) = (Vec::new(), false);
        for (name, ty, has_default) in &template.parameters {
            let is_left_out = *has_default && self.rng.bool();
            by_name |= is_left_out || self.one_in(6);
            if !is_left_out {
                let value = self.initialiser(*ty);
                arguments.push(if by_name { format!("{name} = {value}") } else { value });
            }
        }
        format!("{}<{}>", template.name, arguments.join(", "))
    }

    /// Writes parents and a body, and adds their fields to `fields`.
    fn parents_and_body(&mut self, parents: &[Template], fields: &mut Vec<(String, Type)>) -> String {
        let mut text = String::new();
        for (index, parent) in parents.iter().enumerate() {
            text += if index == 0 { " : " } else { ", " };
            text += &self.reference(parent);
            fields.extend(parent.fields.clone());
        }
        text += " {\n";
        for _ in 0..self.rng.usize(1..5) {
            text += &self.body_item(fields);
        }
        text + "}\n"
    }

    fn body_item(&mut self, fields: &mut Vec<(String, Type)>) -> String {
        match (self.rng.usize(..12), self.pick(fields)) {
            (0..=2, Some((name, ty))) => self.scoped(|this| {
                // A field may not depend on itself, and only older ones are sure not to.
                let age = |name: &str| name.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0);
                let all = this.variables.clone();
                this.variables.retain(|it| age(&it.0) < age(&name) || it.0.starts_with('p'));
                let item = match ty {
                    Nibble if this.rng.bool() => {
                        format!("  let {name}{{2, 0}} = {{{}, 1}};\n", this.value(Bit, 1))
                    }
                    _ => format!("  let {name} = {};\n", this.initialiser(ty)),
                };
                this.variables = all;
                item
            }),
            (3, _) => self.defvar(),
            (4, _) => self.assertion(),
            (5, _) => {
                let (operand, encoding) = (self.name("operand"), self.name("encoding"));
                let known = self.value(Bit, 1);
                format!(
                    "  bits<3> {operand}; field bits<6> {encoding} = {{{operand}, ?, {known}, {operand}{{1}}}};\n"
                )
            }
            (6, Some((name, ty))) if !self.variables.iter().any(|it| it.0 == name) => {
                self.variables.push((name, ty));
                String::new()
            }
            (7, _) if let Some(class) = self.pick(&self.classes.clone()) => {
                format!("  {} {} = {};\n", class.name, self.name("instance"), self.reference(&class))
            }
            _ => {
                let (ty, spelling) = self.any_type();
                let (value, name) = (self.initialiser(ty), self.name("f"));
                fields.push((name.clone(), ty));
                self.variables.push((name.clone(), ty));
                format!("  {spelling} {name} = {value};\n")
            }
        }
    }

    fn defvar(&mut self) -> String {
        let ty = self.any_type().0;
        let (value, name) = (self.value(ty, 2), self.name("local"));
        self.variables.push((name.clone(), ty));
        format!("defvar {name} = {value};\n")
    }

    fn assertion(&mut self) -> String {
        let (test, message) = (self.value(Bit, 1), self.value(Text, 1));
        match self.rng.usize(..40) {
            0 => format!("assert {test}, {message};\n"),
            1..=9 => format!("dump {message};\n"),
            _ => format!("assert !or({test}, 1), {message};\n"),
        }
    }

    fn template(&mut self, prefix: &str) -> Template {
        Template { name: self.name(prefix), parameters: Vec::new(), fields: Vec::new() }
    }

    fn class(&mut self) -> String {
        let mut class = self.template("Class");
        let parent = self.pick(&self.classes.clone());
        let text = self.scoped(|this| {
            let parameters = this.parameters(&mut class);
            if this.one_in(6) {
                this.variables.push(("NAME".to_owned(), Text));
            }
            format!(
                "class {}{parameters}{}",
                class.name,
                this.parents_and_body(parent.as_slice(), &mut class.fields)
            )
        });
        self.classes.push(class);
        text
    }

    fn multiclass(&mut self) -> String {
        let mut multiclass = self.template("Multi");
        let parent = self.pick(&self.multiclasses.clone()).filter(|_| self.one_in(3));
        self.in_multiclass = true;
        let text = self.scoped(|this| {
            let parameters = this.parameters(&mut multiclass);
            this.variables.push(("NAME".to_owned(), Text));
            let parent = parent.map_or(String::new(), |parent| format!(" : {}", this.reference(&parent)));
            format!("multiclass {}{parameters}{parent} {}", multiclass.name, this.block(2))
        });
        self.in_multiclass = false;
        self.multiclasses.push(multiclass);
        let name = self.object_name();
        text + &self.defm(&name, self.multiclasses.len() - 1)
    }

    fn directives(&mut self) -> String {
        let (test, definition) =
            (["ifdef", "ifndef"][self.rng.usize(..2)], ["FLAG", "OTHER"][self.rng.usize(..2)]);
        let [yes, no] = [(); 2].map(|()| self.scoped(|this| this.statement(1)));
        format!(
            "#{test} FLAG // why\n{yes}/* a /* nested */ comment */ #else\n{no}#define {definition}\n#endif\n"
        )
    }

    fn block(&mut self, depth: usize) -> String {
        self.scoped(|this| {
            format!(
                "{{\n{}}}\n",
                (0..this.rng.usize(1..4)).map(|_| this.statement(depth)).collect::<String>()
            )
        })
    }

    fn object_name(&mut self) -> String {
        let stem = self.name("_R");
        let suffix: String = self.loop_variables.iter().map(|name| format!(" # \"_\" # {name}")).collect();
        if self.in_multiclass && self.one_in(4) { format!("{stem} # NAME{suffix}") } else { stem + &suffix }
    }

    fn defm(&mut self, name: &str, multiclass: usize) -> String {
        let mut parents = self.reference(&self.multiclasses[multiclass].clone());
        if !self.in_multiclass && self.one_in(3) {
            parents += &format!(
                ", {}",
                self.reference(&Template {
                    name: "Node".to_owned(),
                    parameters: vec![("n".to_owned(), Int, false)],
                    fields: Vec::new(),
                })
            );
        }
        format!("defm {name} : {parents};\n")
    }

    fn statement(&mut self, depth: usize) -> String {
        let base = self.base.clone().expect("the base class comes first");
        match self.rng.usize(..if depth == 0 { 6 } else { 12 }) {
            0 => self.defvar(),
            1 => self.assertion(),
            2 if !self.multiclasses.is_empty() => {
                let may_be_anonymous = !self.in_multiclass && self.loop_variables.is_empty();
                let name =
                    if may_be_anonymous && self.one_in(3) { String::new() } else { self.object_name() };
                let multiclass = self.rng.usize(..self.multiclasses.len());
                self.defm(&name, multiclass)
            }
            6 | 7 => self.scoped(|this| {
                let list = this.value(Ints, 1);
                let choices = ["0...1", "{2, 5-4}", "1-0", &format!("!range({list})")].map(str::to_owned);
                let (values, name) = (this.pick(&choices).unwrap_or_default(), this.name("i"));
                this.variables.push((name.clone(), Int));
                this.loop_variables.push(name.clone());
                let body = this.block(depth - 1);
                this.loop_variables.pop();
                format!("foreach {name} = {values} in {body}")
            }),
            8 | 9 => {
                let text = format!("if {} then {}", self.convertible(Bit, 2), self.block(depth - 1));
                if self.rng.bool() { format!("{text}else {}", self.block(depth - 1)) } else { text }
            }
            10 | 11 if let Some((name, ty)) = self.pick(&base.fields) => {
                let binding = match ty {
                    Nibble if self.rng.bool() => format!("{name}<3...2> = {}", self.rng.usize(..4)),
                    _ => format!("{name} = {}", self.initialiser(ty)),
                };
                format!("let {binding} in {}", self.block(depth - 1))
            }
            _ => {
                let name = if self.one_in(4) { String::new() } else { self.object_name() };
                let tagged =
                    Template { name: "Tagged".to_owned(), parameters: Vec::new(), fields: Vec::new() };
                let parents: Vec<_> =
                    [base, tagged].into_iter().chain(self.pick(&self.classes.clone())).collect();
                self.scoped(|this| format!("def {name}{}", this.parents_and_body(&parents, &mut Vec::new())))
            }
        }
    }
}
