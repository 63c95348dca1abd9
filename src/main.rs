fn main() -> std::process::ExitCode {
    orogen::main()
}
