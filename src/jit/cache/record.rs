//! What the cache holds for each source file: for every function, its feedback and its native code.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::SavedProfile;
use crate::bytecode::FunctionId;
use crate::jit::Mode;
use crate::jit::manifest::Manifest;
use crate::jit::snapshot::{Facts, Lesson, Name};
use crate::native::Toolchain;

/// How many versions of a root's code are kept. Older ones serve another program that includes the file, or an undo.
const MOST_VERSIONS: usize = 3;
/// After so many writes of its file's record, a function that none of them had is forgotten.
const MOST_ABSENCES: u8 = 16;

/// One root's code.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// The key of its unit, and its place there.
    pub unit: u128,
    pub index: u32,
    pub manifest: Manifest,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FunctionRecord {
    /// That of the code which `lesson`, `heat` and `pending` are about.
    pub fingerprint: u64,
    pub profile: SavedProfile,
    pub lesson: Lesson,
    /// For the function and for its loops by their heads: how much time each has taken in the interpreter.
    pub heat: Vec<(Option<u32>, u32)>,
    /// The same for the function's own instructions, whoever is to inline them.
    pub samples: u32,
    /// The roots that are still to be compiled, or to be compiled better.
    pub pending: Vec<Option<u32>>,
    /// The newest first.
    pub entries: Vec<Entry>,
    pub absences: u8,
}

type FileRecord = BTreeMap<Name, FunctionRecord>;

/// The records of one program's files.
pub struct Records<'a> {
    pub toolchain: &'a Toolchain,
    pub mode: Mode,
    /// The library that the code was made for: how many builtins it has.
    pub builtins: usize,
}

impl Records<'_> {
    fn name(&self, file_key: u64) -> String {
        format!("file {file_key:016x} {:?} {}", self.mode, self.builtins)
    }

    fn read_file(&self, file_key: u64) -> Option<FileRecord> {
        postcard::from_bytes(&self.toolchain.read_blob(&self.name(file_key))?).ok()
    }

    pub fn read(&self, file_keys: &[u64]) -> FileRecord {
        file_keys.iter().filter_map(|&key| self.read_file(key)).flatten().collect()
    }

    /// Adds to what is there now, which another process may have written since this one read it. `is_kept` tells
    /// which of a function's older code is still worth having. Tells whether all was written.
    pub fn write(
        &self,
        facts: &Facts,
        news: Vec<(FunctionId, FunctionRecord)>,
        is_kept: impl Fn(FunctionId, &Entry) -> bool,
    ) -> bool {
        let mut by_file: BTreeMap<u64, Vec<_>> = BTreeMap::new();
        for (function, record) in news {
            let file_key = facts.file_keys.get(usize::from(facts.names().home(function))).copied().unwrap_or_default();
            by_file.entry(file_key).or_default().push((function, record));
        }
        by_file.into_iter().all(|(file_key, news)| {
            let mut file = self.read_file(file_key).unwrap_or_default();
            file.retain(|&name, record| {
                record.absences = if facts.names().find(name).is_some() { 0 } else { record.absences + 1 };
                record.absences <= MOST_ABSENCES
            });
            for (function, mut record) in news {
                let name = facts.names().name(facts.symbol(function));
                for older in
                    file.remove(&name).into_iter().flat_map(|old| old.entries).filter(|it| is_kept(function, it))
                {
                    let versions = record.entries.iter().filter(|it| it.manifest.head == older.manifest.head);
                    record.entries.extend((versions.count() < MOST_VERSIONS).then_some(older));
                }
                // Loops whose heads have moved would pile up.
                record.entries.truncate(MOST_VERSIONS * (1 + facts.outline(function).loops.len()));
                file.insert(name, record);
            }
            postcard::to_stdvec(&file).is_ok_and(|bytes| self.toolchain.store_blob(&self.name(file_key), &bytes))
        })
    }
}
