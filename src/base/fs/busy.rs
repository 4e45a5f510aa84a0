//! Windows refuses to replace or delete a file while an editor, a scanner or another hook has it
//! open. Most let go within moments.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

const PATIENCE: Duration = Duration::from_secs(1);

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry_while(PATIENCE, is_in_use, || fs::rename(from, to))
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    retry_while(PATIENCE, is_in_use, || fs::remove_file(path))
}

fn is_in_use(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}

/// Tries again while the error may pass, for so long.
pub(super) fn retry_while(
    patience: Duration,
    may_pass: fn(&io::Error) -> bool,
    mut attempt: impl FnMut() -> io::Result<()>,
) -> io::Result<()> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(error) if may_pass(&error) && start.elapsed() < patience => {
                std::thread::sleep(Duration::from_millis(5));
            }
            result => return result,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind::{NotFound, ResourceBusy};

    use super::*;

    #[test]
    fn only_an_error_that_may_pass_is_tried_again_and_not_for_ever() {
        let outcome = |errors: &mut dyn Iterator<Item = std::io::ErrorKind>| {
            let attempt = || errors.next().map_or(Ok(()), |kind| Err(kind.into()));
            retry_while(Duration::from_millis(200), |error| error.kind() == ResourceBusy, attempt)
                .map_err(|error| error.kind())
        };
        assert_eq!(outcome(&mut [ResourceBusy].into_iter()), Ok(()));
        assert_eq!(outcome(&mut [NotFound].into_iter()), Err(NotFound));
        assert_eq!(outcome(&mut std::iter::repeat(ResourceBusy)), Err(ResourceBusy));
    }
}
