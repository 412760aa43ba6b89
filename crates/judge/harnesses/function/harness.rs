//! Calls a submission's function or type. `src/function/wire.rs` describes the messages.
//!
//! Values take whichever types the submission declares.

#![allow(dead_code)]

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::{Debug, Write as _};
use std::fs::File;
use std::hash::Hash;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::io::FromRawFd;
use std::panic::{self, AssertUnwindSafe};

/// An error is the message of an `Err` that the submission returned.
pub type Ending = Result<(), String>;

pub struct Judge {
    pub callee: usize,
    tokens: VecDeque<String>,
    out: String,
}

impl Judge {
    pub fn read<T: Read>(&mut self) -> T {
        let head = self.tokens.pop_front().unwrap_or_default();
        T::read(&head, self).unwrap_or_else(|| {
            eprintln!("An argument does not fit the type {}.", std::any::type_name::<T>());
            std::process::exit(1)
        })
    }

    fn read_all<T: Read, C: FromIterator<T>>(&mut self, head: &str) -> Option<C> {
        let count = head.strip_prefix(|tag| tag == 'l' || tag == 'u')?.parse().ok()?;
        Some((0..count).map(|_| self.read()).collect())
    }

    pub fn write<T: Tell + ?Sized>(&mut self, value: &T) -> Ending {
        value.tell(self)
    }

    fn put(&mut self, tag: char, rest: impl std::fmt::Display) -> Ending {
        write!(self.out, " {}{}", tag, rest).map_err(|error| error.to_string())
    }

    fn raised(&mut self, class: &str, message: &str) -> Ending {
        self.out = " e".to_owned();
        match message.starts_with("not yet implemented") || message.starts_with("not implemented") {
            true => self.write(&["NotImplementedError"][..]),
            false => self.write(&[class, "*"][..]),
        }?;
        self.write(message)
    }
}

pub fn serve(mut call: impl FnMut(&mut Judge) -> Ending) -> std::io::Result<()> {
    // SAFETY: nothing else has used descriptor 0 yet. Closing it leaves its number for /dev/null.
    let mut channel = unsafe { File::from_raw_fd(0) }.try_clone()?;
    let _input = File::open("/dev/null")?;
    channel.write_all(b"0 r n\n")?;
    for line in BufReader::new(channel.try_clone()?).lines() {
        let mut tokens: VecDeque<_> = line?.split(' ').map(str::to_owned).collect();
        let head: Vec<_> = tokens.drain(..3).collect();
        let mut judge =
            Judge { callee: head[1].parse().unwrap_or(0), tokens, out: " r".to_owned() };
        let _ = match panic::catch_unwind(AssertUnwindSafe(|| call(&mut judge))) {
            Ok(ending) => ending.or_else(|message| judge.raised("Err", &message)),
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str);
                judge.raised("panic", message.or(panic.downcast_ref().copied()).unwrap_or(""))
            }
        };
        std::io::stdout().flush()?;
        channel.write_all(format!("{}{}\n", head[0], judge.out).as_bytes())?;
    }
    Ok(())
}

/// What can be an argument.
pub trait Read: Sized {
    fn read(head: &str, judge: &mut Judge) -> Option<Self>;
}

/// What can be a result.
pub trait Tell {
    fn tell(&self, judge: &mut Judge) -> Ending;
}

/// What a constructor may return.
pub trait Made<T> {
    fn made(self) -> Result<T, String>;
}

/// A node of a linked list or a tree.
pub trait Node: Sized {
    type Value: Read + Tell;
    const TAG: char;
    fn of(value: Self::Value) -> Self;
    fn parts(&self) -> (&Self::Value, Vec<&Option<Box<Self>>>);
    fn links(&mut self) -> Vec<&mut Option<Box<Self>>>;
}

impl<T> Made<T> for T {
    fn made(self) -> Result<T, String> {
        Ok(self)
    }
}

impl<T, E: Debug> Made<T> for Result<T, E> {
    fn made(self) -> Result<T, String> {
        self.map_err(|error| format!("{:?}", error))
    }
}

macro_rules! numbers {
    ($tag:literal: $($type:ty)*) => {$(
        impl Read for $type {
            fn read(head: &str, _: &mut Judge) -> Option<Self> {
                head.strip_prefix($tag)?.parse().ok()
            }
        }

        impl Tell for $type {
            fn tell(&self, judge: &mut Judge) -> Ending {
                judge.put($tag, self)
            }
        }
    )*};
}

numbers!('i': i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
numbers!('d': f32 f64);

macro_rules! tuples {
    ($(($count:literal: $($type:ident $place:tt)*))*) => {$(
        impl<$($type: Read),*> Read for ($($type,)*) {
            fn read(head: &str, judge: &mut Judge) -> Option<Self> {
                (head == concat!("u", $count)).then(|| ($(judge.read::<$type>(),)*))
            }
        }

        impl<$($type: Tell),*> Tell for ($($type,)*) {
            fn tell(&self, judge: &mut Judge) -> Ending {
                judge.put('u', $count)$(.and_then(|()| judge.write(&self.$place)))*
            }
        }
    )*};
}

tuples! {
    (2: A 0 B 1) (3: A 0 B 1 C 2) (4: A 0 B 1 C 2 D 3) (5: A 0 B 1 C 2 D 3 E 4) (6: A 0 B 1 C 2 D 3 E 4 F 5)
}

macro_rules! maps {
    ($($type:ident)*) => {$(
        impl<K: Read + Hash + Ord, V: Read> Read for $type<K, V> {
            fn read(head: &str, judge: &mut Judge) -> Option<Self> {
                Some((0..head.strip_prefix('m')?.parse().ok()?).map(|_| (judge.read(), judge.read())).collect())
            }
        }

        impl<K: Tell, V: Tell> Tell for $type<K, V> {
            fn tell(&self, judge: &mut Judge) -> Ending {
                judge.put('m', self.len())?;
                self.iter().try_for_each(|(key, value)| judge.write(key).and_then(|()| judge.write(value)))
            }
        }
    )*};
}

maps!(HashMap BTreeMap);

impl Read for bool {
    fn read(head: &str, _: &mut Judge) -> Option<Self> {
        ["f", "t"].iter().position(|tag| *tag == head).map(|place| place == 1)
    }
}

impl Read for String {
    fn read(head: &str, _: &mut Judge) -> Option<Self> {
        let digits = head.strip_prefix('s')?;
        let byte = |place| u8::from_str_radix(&digits[place..place + 2], 16).ok();
        String::from_utf8((0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()
    }
}

impl Read for &str {
    fn read(head: &str, judge: &mut Judge) -> Option<Self> {
        Some(Box::leak(String::read(head, judge)?.into_boxed_str()))
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(head: &str, judge: &mut Judge) -> Option<Self> {
        judge.read_all::<T, _>(head)
    }
}

impl<T: Read> Read for &[T] {
    fn read(head: &str, judge: &mut Judge) -> Option<Self> {
        Some(Vec::read(head, judge)?.leak())
    }
}

impl<T: Read> Read for &T {
    fn read(head: &str, judge: &mut Judge) -> Option<Self> {
        Some(Box::leak(Box::new(T::read(head, judge)?)))
    }
}

impl<T: Read> Read for Option<T> {
    fn read(head: &str, judge: &mut Judge) -> Option<Self> {
        if head == "n" {
            Some(None)
        } else {
            T::read(head, judge).map(Some)
        }
    }
}

impl<N: Node> Read for Box<N> {
    fn read(head: &str, judge: &mut Judge) -> Option<Self> {
        let mut root = None;
        let mut places = VecDeque::from(vec![&mut root]);
        for _ in 0..head.strip_prefix(N::TAG)?.parse().ok()? {
            let place = places.pop_front()?;
            *place = judge.read::<Option<_>>().map(|value| Box::new(N::of(value)));
            places.extend(place.iter_mut().flat_map(|node| node.links()));
        }
        root
    }
}

impl Tell for () {
    fn tell(&self, judge: &mut Judge) -> Ending {
        judge.put('n', "")
    }
}

impl Tell for bool {
    fn tell(&self, judge: &mut Judge) -> Ending {
        judge.put(if *self { 't' } else { 'f' }, "")
    }
}

impl Tell for str {
    fn tell(&self, judge: &mut Judge) -> Ending {
        judge.put('s', "")?;
        self.bytes()
            .try_for_each(|byte| write!(judge.out, "{:02x}", byte))
            .map_err(|error| error.to_string())
    }
}

impl Tell for String {
    fn tell(&self, judge: &mut Judge) -> Ending {
        judge.write(self.as_str())
    }
}

impl<T: Tell> Tell for [T] {
    fn tell(&self, judge: &mut Judge) -> Ending {
        judge.put('l', self.len())?;
        self.iter().try_for_each(|item| judge.write(item))
    }
}

impl<T: Tell> Tell for Vec<T> {
    fn tell(&self, judge: &mut Judge) -> Ending {
        judge.write(&self[..])
    }
}

impl<T: Tell + ?Sized> Tell for &T {
    fn tell(&self, judge: &mut Judge) -> Ending {
        judge.write(*self)
    }
}

impl<T: Tell> Tell for Option<T> {
    fn tell(&self, judge: &mut Judge) -> Ending {
        match self {
            Some(value) => judge.write(value),
            None => judge.write(&()),
        }
    }
}

impl<T: Tell, E: Debug> Tell for Result<T, E> {
    fn tell(&self, judge: &mut Judge) -> Ending {
        judge.write(self.as_ref().map_err(|error| format!("{:?}", error))?)
    }
}

impl<N: Node> Tell for Box<N> {
    fn tell(&self, judge: &mut Judge) -> Ending {
        let (mut nodes, mut values) = (VecDeque::from(vec![Some(self)]), Vec::new());
        while let Some(node) = nodes.pop_front() {
            let parts = node.map(|node| node.parts());
            values.push(parts.as_ref().map(|parts| parts.0));
            nodes.extend(parts.into_iter().flat_map(|parts| parts.1).map(Option::as_ref));
        }
        judge.put(N::TAG, values.len())?;
        values.iter().try_for_each(|value| judge.write(value))
    }
}
