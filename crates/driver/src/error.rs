//! Why a command did not do its job.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The reasons are in `Compilation::messages`.
    #[error("the program was refused")]
    Refused,
    /// The command line asks for something that cannot be.
    #[error("{0}")]
    Usage(String),
    /// A cause in one line, such as a file that cannot be read.
    #[error("{0}")]
    Failed(String),
    /// Whoever read the output has gone, so there is nothing to say.
    #[error("the output was closed")]
    ClosedPipe,
}

impl Error {
    /// The failure of an action such as "read `a.cmm`".
    pub fn io(action: &str, cause: &io::Error) -> Error {
        let cause = match cause.kind() {
            io::ErrorKind::BrokenPipe => return Error::ClosedPipe,
            io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
            io::ErrorKind::AlreadyExists => "a file has that name".to_owned(),
            io::ErrorKind::NotFound => "no such file or folder".to_owned(),
            // An error of the system's may be wrapped with the name of a temporary file.
            kind @ (io::ErrorKind::PermissionDenied
            | io::ErrorKind::NotADirectory
            | io::ErrorKind::ReadOnlyFilesystem
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge
            | io::ErrorKind::StorageFull) => kind.to_string(),
            _ => cause.to_string(),
        };
        Error::Failed(format!("cannot {action}: {cause}"))
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Error::Refused | Error::Failed(_) => 1,
            Error::Usage(_) => 2,
            // What a shell reports for a program that SIGPIPE ended.
            Error::ClosedPipe => 141,
        }
    }
}
