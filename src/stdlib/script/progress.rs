//! A progress bar on the standard error output.

use std::cell::RefCell;
use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::runtime::{Opaque, Text};
use crate::stdlib::options::{OrNil, given};
use crate::stdlib::state_of;

const REDRAW: Duration = Duration::from_millis(100);
const WIDEST_BAR: usize = 40;

struct Bar {
    start: Instant,
    drawn: Option<Instant>,
}

fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// A line that takes fewer than `columns`, so that it never wraps.
fn line(label: &str, done: f64, total: Option<f64>, seconds: f64, columns: usize) -> String {
    let text = match total {
        None => format!("{label} {done} {}", clock(seconds)),
        Some(total) => {
            let share = if total > 0.0 { (done / total).clamp(0.0, 1.0) } else { 1.0 };
            let time =
                if share > 0.0 && share < 1.0 { clock(seconds / share - seconds) + " left" } else { clock(seconds) };
            let figures = format!("{:3}% {done}/{total} {time}", (share * 100.0).floor());
            let width = columns.saturating_sub(label.width() + figures.len() + 5).min(WIDEST_BAR);
            format!("{label} [{:width$}] {figures}", "#".repeat((share * width as f64) as usize))
        }
    };
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < columns
    };
    text.trim_start().chars().filter(|character| !character.is_control()).take_while(fits).collect()
}

crate::builtins! { Hidden;
    /// The state of a bar, or nil if there is no terminal to show it on.
    fn progress_start(vm) -> Option<Opaque> {
        Ok(stderr().is_terminal().then(|| vm.new_opaque(RefCell::new(Bar { start: Instant::now(), drawn: None }), 0)))
    }

    /// Draws it, unless that was just done. The last drawing ends the line.
    fn progress_draw(vm, state: Opaque, label: Text, done: f64, total: Option<OrNil<f64>>, is_last: bool = false) -> () {
        let (mut bar, now) = (state_of::<Bar>(vm, &state)?, Instant::now());
        if is_last || bar.drawn.is_none_or(|drawn| now - drawn >= REDRAW) {
            bar.drawn = Some(now);
            let columns = rustix::termios::tcgetwinsize(stderr()).map_or(0, |size| size.ws_col.into());
            let line = line(&label.utf8(), done, given(total), (now - bar.start).as_secs_f64(), if columns > 0 { columns } else { 80 });
            // A terminal that has gone is no reason to stop the work.
            let _ = stderr().write_all(format!("\r{line}\x1b[K{}", if is_last { "\n" } else { "" }).as_bytes());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_line_fits_the_terminal() {
        assert_eq!(super::line("copy", 1.0, Some(4.0), 30.0, 35), "copy [##      ]  25% 1/4 1:30 left");
        assert_eq!(super::line("日本語", 7.0, None, 61.0, 6), "日本");
    }
}
