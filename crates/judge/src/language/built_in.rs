//! The language files that are embedded in the binary.

macro_rules! embed {
    ($($id:ident)*) => {
        &[$((stringify!($id), include_str!(concat!("../../languages/", stringify!($id), ".toml")))),*]
    };
}

/// Each id, and its file's text.
pub(super) const BUILT_IN: &[(&str, &str)] = embed! {
    ada awk bash c cpp csharp d fortran go haskell java javascript kotlin lisp lua ocaml pascal perl
    php prolog pypy3 python2 python3 r ruby rust scala sql typescript
};
