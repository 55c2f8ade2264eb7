//! The arguments that name a TableGen program.

use std::path::PathBuf;

use tdgen::Error;
use tdgen::records::{Loader, Records};

#[derive(clap::Args)]
pub struct Input {
    /// The .td file to read
    pub file: PathBuf,
    /// Look for included files in DIR
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Define a macro for #ifdef
    #[arg(short = 'D', value_name = "NAME")]
    pub defines: Vec<String>,
}

impl Input {
    /// Evaluates the program and reports its warnings. The records last until the process ends,
    /// which is quicker than freeing them.
    pub fn load(&self) -> Result<&'static Records, Error> {
        let loader = self.include_dirs.iter().fold(Loader::new(), Loader::include_dir);
        let loader = self.defines.iter().fold(loader, Loader::define);
        let records = crate::progress::during("evaluating", || loader.load_file(&self.file))?;
        records.warnings().iter().for_each(crate::report);
        Ok(Box::leak(Box::new(records)))
    }
}
