//! Keys, labels, and the order of names.

use std::cmp::Ordering;
use std::sync::LazyLock;

use icu_collator::{Collator, CollatorBorrowed};

const LONGEST_KEY: usize = 36;

/// Whether it is an ID as the ICPC's Contest API has them, which is also safe in a URL or a path.
pub fn is_key(text: &str) -> bool {
    (1..=LONGEST_KEY).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        && !text.starts_with(['-', '.'])
        && !text.ends_with('.')
}

/// A key that recalls `name`, in lower case. Different names may get the same, so the caller has to
/// tell them apart.
pub fn key_of(name: &str) -> String {
    let plain: String = name.to_lowercase().chars().filter_map(plain).collect();
    let mut key = plain.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    key.truncate(LONGEST_KEY);
    match key.trim_end_matches('-') {
        // Names in other scripts would otherwise all get one key. This is the FNV-1a hash.
        "" => {
            let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
            format!("{:08x}", name.bytes().fold(0x811c_9dc5, mix))
        }
        key => key.to_owned(),
    }
}

/// What stands for a character in a key, where a space parts two words.
fn plain(character: char) -> Option<char> {
    match character {
        'a'..='z' | '0'..='9' | '_' => Some(character),
        '\'' | '’' | '\u{300}'..='\u{36f}' => None,
        'ı' => Some('i'),
        'à'..='ɏ' | 'ß' | 'ḁ'..='ỿ' if character.is_alphabetic() => {
            // An accented letter sorts after its plain form, and before the next letter.
            let text = character.to_string();
            ('a'..='z').rev().find(|letter| collate(&letter.to_string(), &text).is_le())
        }
        _ => Some(' '),
    }
}

/// The label of the problem at `index`: `A` to `Z`, and then `AA`.
pub fn label_of(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    match index / 26 {
        0 => last.into(),
        rounds => format!("{}{last}", label_of(rounds - 1)),
    }
}

/// The order of names by the Unicode Collation Algorithm, which the ICPC asks of a scoreboard.
pub fn collate(a: &str, b: &str) -> Ordering {
    static COLLATOR: LazyLock<CollatorBorrowed<'static>> = LazyLock::new(|| {
        Collator::try_new(Default::default(), Default::default())
            .expect("the root collation is compiled in")
    });
    COLLATOR.compare(a, b)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn keys_recall_their_names() {
        assert_eq!(key_of("  Spring Open, 2026! "), "spring-open-2026");
        assert_eq!(key_of("Łódź's Université"), "lodzs-universite");
        assert_ne!(key_of("東京大学"), key_of("京都大学"));
    }

    #[test]
    fn keys_are_what_the_contest_api_allows() {
        assert!(["a", "_A.b-", &"x".repeat(36)].into_iter().all(is_key));
        assert!(
            !["", "-a", ".a", "a.", "a b", "a/b", "é", &"x".repeat(37)].into_iter().any(is_key)
        );
    }

    #[test]
    fn labels_go_on_past_z() {
        assert_eq!([0, 25, 26, 27, 701, 702].map(label_of), ["A", "Z", "AA", "AB", "ZZ", "AAA"]);
    }

    proptest! {
        #[test]
        fn every_name_has_a_key(name: String) {
            prop_assert!(is_key(&key_of(&name)));
        }
    }
}
