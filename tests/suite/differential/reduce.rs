//! Shrinks a program that shows a fault, by whole lines and blocks.

/// `still_fails` is given each candidate.
pub fn reduce(program: &str, mut still_fails: impl FnMut(&str) -> bool) -> String {
    let mut lines: Vec<&str> = program.lines().collect();
    loop {
        let before = lines.len();
        let mut first = lines.len();
        while first > 0 {
            first -= 1;
            let Some(last) = end_of_block(&lines, first) else { continue };
            let without_block = [&lines[..first], &lines[last + 1..]].concat();
            let without_braces =
                (last > first).then(|| [&lines[..first], &lines[first + 1..last], &lines[last + 1..]].concat());
            if let Some(smaller) =
                [without_block].into_iter().chain(without_braces).find(|lines| still_fails(&lines.join("\n")))
            {
                lines = smaller;
            }
        }
        if lines.len() == before {
            return lines.join("\n") + "\n";
        }
    }
}

/// The line that closes the braces which line `first` opens.
fn end_of_block(lines: &[&str], first: usize) -> Option<usize> {
    let mut open = 0;
    let closes = |line: &&str| {
        open += line.matches('{').count() as isize - line.matches('}').count() as isize;
        open <= 0
    };
    let starts_block = !lines[first].starts_with('}');
    starts_block.then(|| lines[first..].iter().position(closes))?.map(|length| first + length)
}
