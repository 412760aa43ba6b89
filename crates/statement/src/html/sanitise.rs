//! All that a statement's HTML may hold.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use ammonia::{Builder, UrlRelative};

use super::FILES;

/// Keeps a statement's ids apart from the page's own.
pub(super) const ID_PREFIX: &str = "statement-";
const SCHEMES: [&str; 3] = ["http", "https", "mailto"];

const ELEMENTS: &str = "a abbr b blockquote br caption cite code dd del details dfn div dl dt em
    figcaption figure h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp small span strong
    sub summary sup table tbody td tfoot th thead tr u ul var";
const MATH_ELEMENTS: &str = "math mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts
    mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover";
const MATH_ATTRIBUTES: &str = "accent accentunder columnspan depth display displaystyle fence form
    height largeop linethickness lspace mathvariant maxsize minsize movablelimits rowspan rspace
    scriptlevel separator stretchy symmetric width";
const ATTRIBUTES: &[(&str, &str)] = &[
    ("a", "href aria-label"),
    ("abbr", "title"),
    ("div", "id tabindex"),
    ("img", "src alt width height"),
    ("li", "value"),
    ("ol", "start type"),
    ("pre", "tabindex"),
    ("span", "tabindex"),
    ("td", "colspan rowspan"),
    ("th", "colspan rowspan"),
];
/// Ours, the highlighter's and those of formulas. The page's own classes are out of reach.
const CLASS_PREFIXES: &[&str] = &["st-", "hl-", "menv-", "cell-", "mop-"];

static KEPT: LazyLock<HashSet<&str>> =
    LazyLock::new(|| ELEMENTS.split_whitespace().chain(MATH_ELEMENTS.split_whitespace()).collect());

static SANITISER: LazyLock<Builder<'static>> = LazyLock::new(|| {
    let math = MATH_ELEMENTS.split_whitespace().map(|element| (element, MATH_ATTRIBUTES));
    let attributes = ATTRIBUTES.iter().copied().chain(math);
    let mut builder = Builder::empty();
    builder
        .tags(KEPT.clone())
        .generic_attributes(["class"].into())
        .tag_attributes(
            attributes.map(|(tag, all)| (tag, all.split_whitespace().collect())).collect(),
        )
        .url_schemes(SCHEMES.into())
        .url_relative(UrlRelative::PassThrough)
        .link_rel(Some("noopener noreferrer"))
        .id_prefix(Some(ID_PREFIX))
        .attribute_filter(filter);
    builder
});

pub(super) fn clean(html: &str) -> String {
    SANITISER.clean(html).to_string()
}

pub(super) fn keeps(element: &str) -> bool {
    KEPT.contains(element)
}

fn filter<'v>(_element: &str, attribute: &str, value: &'v str) -> Option<Cow<'v, str>> {
    let is_key = |key: &str| {
        !key.starts_with('.') && key.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let is_ours = value.strip_prefix(FILES).is_some_and(is_key);
    let is_allowed = match attribute {
        "src" => is_ours,
        "href" => is_ours || value.starts_with('#') || has_scheme(value),
        "tabindex" => value == "0",
        "class" => {
            let is_kept =
                |class: &&str| CLASS_PREFIXES.iter().any(|start| class.starts_with(start));
            let kept: Vec<_> = value.split_whitespace().filter(is_kept).collect();
            return (!kept.is_empty()).then(|| kept.join(" ").into());
        }
        _ => true,
    };
    is_allowed.then_some(value.into())
}

pub(super) fn has_scheme(address: &str) -> bool {
    let scheme = address.split_once(':').map_or("", |(scheme, _)| scheme);
    SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme))
}
