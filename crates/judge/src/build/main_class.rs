//! Finding the JVM class to start, by reading the class files that were built.
//!
//! Only the names of a class and its methods are needed, so this skips everything else. A full parser
//! would recurse over structures that a submission shapes.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use super::Sources;

const STATIC: u16 = 0x0008;
const PRIVATE: u16 = 0x0002;

/// The class that was asked for; or else, of those with a `main` method, the one named after its
/// file, then `Main`, then the first.
pub(super) fn find(files: &[PathBuf], sources: &Sources) -> Result<String, String> {
    let classes = files.iter().filter_map(|path| Class::read(&fs::read(path).ok()?));
    let wanted = |class: &Class| sources.entry.as_ref().is_none_or(|entry| *entry == class.name);
    let rank = |class: &Class| {
        let simple = class.name.rsplit('.').next().unwrap_or_default();
        let has_own_file = sources.compiled.iter().any(|file| {
            file.rsplit('/')
                .next()
                .and_then(|file| file.rsplit_once('.'))
                .is_some_and(|(stem, _)| stem == simple)
        });
        (class.main != Some(Main::Classic), !has_own_file, simple != "Main", simple.contains('$'))
    };
    let best = classes.filter(|class| class.main.is_some() && wanted(class)).min_by_key(rank);
    best.map(|class| class.name).ok_or_else(|| {
        let which = sources.entry.as_ref().map_or(String::new(), |entry| format!(" named {entry}"));
        format!("No class{which} has the method `public static void main(String[] args)`.\n")
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Main {
    /// An instance method, or one without arguments, which Java 25 can start too.
    Modern,
    Classic,
}

struct Class {
    name: String,
    main: Option<Main>,
}

impl Class {
    fn read(bytes: &[u8]) -> Option<Self> {
        let mut file = Cursor(bytes.strip_prefix(&[0xCA, 0xFE, 0xBA, 0xBE])?);
        let _version = file.take(4)?;
        let pool = file.constant_pool()?;
        let _access = file.short()?;
        let name = pool.get(&Cursor(pool.get(&file.short()?)?).short()?)?;
        let _superclass = file.short()?;
        let interfaces = file.short()?;
        file.take(2 * usize::from(interfaces))?;
        let _fields = file.members()?;

        let kind_of_main =
            |[access, name, signature]: [u16; 3]| match (*pool.get(&name)?, *pool.get(&signature)?)
            {
                _ if access & PRIVATE != 0 => None,
                (b"main", b"([Ljava/lang/String;)V") if access & STATIC != 0 => Some(Main::Classic),
                (b"main", b"([Ljava/lang/String;)V" | b"()V") => Some(Main::Modern),
                _ => None,
            };
        let main = file.members()?.into_iter().filter_map(kind_of_main).max();
        Some(Self { name: String::from_utf8_lossy(name).replace('/', "."), main })
    }
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn short(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    /// Each constant's bytes, by its number. The sizes are those of section 4.4 of the JVM specification.
    fn constant_pool(&mut self) -> Option<HashMap<u16, &'a [u8]>> {
        let (count, mut number, mut pool) = (self.short()?, 1, HashMap::new());
        while number < count {
            let (size, slots) = match self.take(1)?[0] {
                1 => (self.short()?.into(), 1),
                7 | 8 | 16 | 19 | 20 => (2, 1),
                15 => (3, 1),
                3 | 4 | 9..=12 | 17 | 18 => (4, 1),
                5 | 6 => (8, 2),
                _ => return None,
            };
            pool.insert(number, self.take(size)?);
            number = number.checked_add(slots)?;
        }
        Some(pool)
    }

    /// The access flags, name and signature of each field or method.
    fn members(&mut self) -> Option<Vec<[u16; 3]>> {
        let mut members = Vec::new();
        for _ in 0..self.short()? {
            members.push([self.short()?, self.short()?, self.short()?]);
            for _attribute in 0..self.short()? {
                let _name = self.short()?;
                let length = u32::from_be_bytes(self.take(4)?.try_into().ok()?);
                self.take(length as usize)?;
            }
        }
        Some(members)
    }
}
