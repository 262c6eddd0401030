//! What differs between Unix and Windows in standard input and output.

pub(crate) use system::*;

#[cfg(unix)]
mod system {
    use std::fs::{self, File};
    use std::io;
    use std::os::fd::AsFd;
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    use mqi::Cancel;
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    const LONGEST_NANOSECONDS: i64 = 50_000_000;

    pub(crate) fn as_file(stream: impl AsFd) -> io::Result<File> {
        stream.as_fd().try_clone_to_owned().map(File::from)
    }

    /// Rust also puts the null device in place of a stream that was closed.
    pub(crate) fn is_null(file: &File) -> io::Result<bool> {
        let own = file.metadata()?;
        Ok(own.file_type().is_char_device() && own.rdev() == fs::metadata("/dev/null")?.rdev())
    }

    /// The end of the other side is reported whatever the `flags`.
    fn has_event(file: &File, flags: PollFlags, nanoseconds: i64) -> io::Result<bool> {
        match poll(&mut [PollFd::new(file, flags)], Some(&Timespec { tv_sec: 0, tv_nsec: nanoseconds })) {
            Err(rustix::io::Errno::INTR) => Ok(false),
            events => Ok(events? > 0),
        }
    }

    pub(crate) fn wait_for_input(input: &File, stop: &Cancel) -> io::Result<()> {
        while !stop.is_cancelled() {
            if has_event(input, PollFlags::IN, LONGEST_NANOSECONDS)? {
                return Ok(());
            }
        }
        Err(io::Error::other(crate::INTERRUPTED))
    }

    /// A write to a pipe succeeds even if its reader is about to end without reading.
    pub(crate) fn wait_until_read(output: &File) -> io::Result<()> {
        let mut pause = 20_000;
        while output.metadata()?.file_type().is_fifo() && rustix::io::ioctl_fionread(output)? > 0 {
            let has_ended = has_event(output, PollFlags::empty(), pause)?;
            if has_ended && rustix::io::ioctl_fionread(output)? > 0 {
                return Err(io::ErrorKind::BrokenPipe.into());
            }
            pause = (pause * 2).min(LONGEST_NANOSECONDS);
        }
        Ok(())
    }
}

#[cfg(windows)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::windows::io::AsHandle;

    use mqi::Cancel;

    pub(crate) fn as_file(stream: impl AsHandle) -> io::Result<File> {
        stream.as_handle().try_clone_to_owned().map(File::from)
    }

    pub(crate) fn is_null(_: &File) -> io::Result<bool> {
        Ok(false)
    }

    pub(crate) fn wait_for_input(_: &File, _: &Cancel) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn wait_until_read(_: &File) -> io::Result<()> {
        Ok(())
    }
}
