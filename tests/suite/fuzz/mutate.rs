//! Small changes to sound inputs, mostly a word or a line at a time.

use fastrand::Rng;

const EXTREMES: [&str; 14] = [
    "0",
    "1",
    "-1",
    "255",
    "65535",
    "65536",
    "2147483647",
    "2147483648",
    "4294967295",
    "9223372036854775807",
    "18446744073709551616",
    "1e999",
    "\u{10ffff}",
    "\0",
];

/// Runs of letters and digits, and other bytes one by one.
fn words(text: &[u8]) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.chunk_by(|one, next| is_word(one) && is_word(next) || *one == b' ' && *next == b' ').collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

pub fn mutant(random: &mut Rng, samples: &[Vec<u8>]) -> Vec<u8> {
    let mut text = samples[random.usize(..samples.len())].clone();
    for _ in 0..1 << random.usize(..3) {
        let donor = if random.bool() { &text } else { &samples[random.usize(..samples.len())] };
        let split = if random.u8(..4) == 0 { lines } else { words };
        let (mut parts, donated, byte) = (split(&text), split(donor), [random.u8(..)]);
        let (Some(place), Some(&other)) = (random.choice(0..parts.len()), random.choice(&donated)) else { break };
        let old = parts[place];
        match random.u8(..16) {
            0 | 1 => drop(parts.remove(place)),
            2 | 3 => parts.insert(place, other),
            4 => parts[place] = other,
            5 => parts[place] = &byte,
            6 => parts[place] = EXTREMES[random.usize(..EXTREMES.len())].as_bytes(),
            7 => drop(parts.splice(place..place, vec![old; 1 << random.usize(..9)])),
            8 if random.u8(..4) == 0 => parts.truncate(place),
            // A word of the same sort most often leaves an input that is accepted.
            _ => {
                let start =
                    (place..parts.len()).find(|&place| parts[place][0].is_ascii_alphanumeric()).unwrap_or(place);
                let sort = |word: &[u8]| {
                    (word[0].is_ascii_digit(), word[0].is_ascii_lowercase(), word[word.len() - 1].is_ascii_digit())
                };
                let similar: Vec<_> = donated
                    .iter()
                    .filter(|word| word[0].is_ascii_alphanumeric() && sort(word) == sort(parts[start]))
                    .collect();
                parts[start] = random.choice(similar).unwrap_or(&other);
            }
        }
        text = parts.concat();
    }
    text
}
