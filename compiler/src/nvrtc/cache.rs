//! Keeps NVRTC's output by the content of its input.
//!
//! An entry holds its whole key and a checksum. One that is damaged, half written by another build, or
//! that of another key with the same hash, is therefore just a miss, and no lock is needed.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::sync::Once;
use std::time::Duration;

use super::library::Output;

/// Entries older than this are deleted, or an editor's drafts would pile up for ever.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Cache {
    folder: PathBuf,
    pruned: Once,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, pruned: Once::new() }
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{:016x}", hash(key.as_bytes())))
    }

    pub fn get(&self, key: &str) -> Option<Output> {
        let entry = fs::read(self.path(key)).ok()?;
        let (mut rest, checksum) = entry.split_last_chunk()?;
        if hash(rest) != u64::from_le_bytes(*checksum) {
            return None;
        }
        let mut field = || {
            let (len, tail) = rest.split_first_chunk()?;
            let field;
            (field, rest) = tail.split_at_checked(u64::from_le_bytes(*len) as usize)?;
            Some(field.to_vec())
        };
        if field()? != key.as_bytes() {
            return None;
        }
        Some(Output { cubin: field()?, ptx: String::from_utf8(field()?).ok()?, log: String::from_utf8(field()?).ok()? })
    }

    /// A cache that cannot be written only makes builds slower.
    pub fn put(&self, key: &str, output: &Output) {
        self.pruned.call_once(|| self.prune());
        let mut entry = Vec::new();
        for field in [key.as_bytes(), &output.cubin, output.ptx.as_bytes(), output.log.as_bytes()] {
            entry.extend_from_slice(&(field.len() as u64).to_le_bytes());
            entry.extend_from_slice(field);
        }
        entry.extend_from_slice(&hash(&entry).to_le_bytes());
        let _ = fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.path(key), entry));
    }

    /// Looks through the folder at most once a day.
    fn prune(&self) {
        let age = |path: &PathBuf| fs::metadata(path).ok()?.modified().ok()?.elapsed().ok();
        let stamp = self.folder.join("pruned");
        if age(&stamp).is_some_and(|age| age < LIFETIME / 30) || fs::write(&stamp, "").is_err() {
            return;
        }
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            if age(&path).is_some_and(|age| age > LIFETIME) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output() -> Output {
        Output { cubin: vec![1, 2, 3], ptx: "ptx".into(), log: "log".into() }
    }

    fn filled() -> (tempfile::TempDir, Cache) {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().join("cubins"));
        cache.put("key", &output());
        (folder, cache)
    }

    #[test]
    fn any_damage_is_a_miss_and_is_mended() {
        let (_folder, cache) = filled();
        let whole = fs::read(cache.path("key")).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &whole[..at]] {
                fs::write(cache.path("key"), damaged).unwrap();
                assert_eq!(cache.get("key"), None);
            }
        }
        cache.put("key", &output());
        assert_eq!(cache.get("key"), Some(output()));
    }

    #[test]
    fn another_keys_entry_is_a_miss() {
        let (_folder, cache) = filled();
        fs::copy(cache.path("key"), cache.path("other")).unwrap();
        assert_eq!(cache.get("other"), None);
    }

    #[test]
    fn a_folder_that_cannot_be_written_only_misses() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache::new(file.path().join("cubins"));
        cache.put("key", &output());
        assert_eq!(cache.get("key"), None);
    }

    #[test]
    fn parallel_builds_never_read_a_wrong_entry() {
        let (_folder, cache) = filled();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for _ in 0..50 {
                        cache.put("key", &output());
                        assert!(cache.get("key").is_none_or(|found| found == output()));
                    }
                });
            }
        });
        assert_eq!(cache.get("key"), Some(output()));
    }

    #[test]
    fn old_entries_go_and_new_ones_stay() {
        let (_folder, cache) = filled();
        cache.put("old", &output());
        let old = fs::File::options().write(true).open(cache.path("old")).unwrap();
        old.set_modified(std::time::SystemTime::now() - 2 * LIFETIME).unwrap();
        cache.prune();
        assert_eq!((cache.get("old"), cache.get("key")), (None, Some(output())));
    }
}
