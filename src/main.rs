/// The digits of a commit that results carry.
const DIGITS: usize = 12;

/// Each line of git's log starts with the commit before and the commit after. Nothing else of it gets into the program.
const fn last_commit(log: &[u8]) -> Option<[u8; DIGITS]> {
    let (mut at, mut first_space) = (log.len().saturating_sub(1), None);
    while at > 0 && log[at - 1] != b'\n' {
        at -= 1;
        if log[at] == b' ' {
            first_space = Some(at);
        }
    }
    let Some(space) = first_space else { return None };
    log.split_at(space + 1).1.first_chunk().copied()
}

static COMMIT: Option<[u8; DIGITS]> = last_commit(include_bytes!(env!("OROGEN_HEAD_LOG")));

fn main() -> std::process::ExitCode {
    if let Some(Ok(commit)) = COMMIT.as_ref().map(|digits| str::from_utf8(digits)) {
        orogen::COMMIT.get_or_init(|| commit);
    }
    orogen::main()
}

#[test]
fn the_last_line_names_the_commit() {
    let log = b"0000 aaaaaaaaaaaaaaaa A <a@b> 1 +0000\tclone\naaaa 0123456789abcdef A <a@b> 2 +0000\tcommit: x y\n";
    assert_eq!((last_commit(log), last_commit(b"")), (Some(*b"0123456789ab"), None));
}
