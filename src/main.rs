//! The `sqllr-batch` command.

fn main() -> std::process::ExitCode {
    sqllr_batch::cli::main()
}
