//! Colours. A statement may speak of "the red cells", so a colour is kept, as the nearest of a few
//! that can be read on a light page and on a dark one.

/// None for black and white, which become the colour of the text.
pub(crate) fn class_of([red, green, blue]: [f32; 3]) -> Option<&'static str> {
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let spread = most - least;
    if spread < 0.15 {
        return (0.25..0.85).contains(&most).then_some("st-grey");
    }
    let sixths = match most {
        _ if most == red => (green - blue) / spread,
        _ if most == green => (blue - red) / spread + 2.0,
        _ => (red - green) / spread + 4.0,
    };
    Some(match (sixths * 60.0).rem_euclid(360.0) as u32 {
        15..48 => "st-orange",
        48..70 => "st-yellow",
        70..165 => "st-green",
        165..195 => "st-teal",
        195..260 => "st-blue",
        260..345 => "st-purple",
        _ => "st-red",
    })
}

/// The classes that do what the inline style of a formula's element does.
pub(super) fn classes_for(style: &str) -> Vec<&'static str> {
    let class = |rule: &str| match rule.trim().split_once(": ")? {
        ("color", value) => {
            let parts = value.strip_prefix("rgb(")?.strip_suffix(')')?.split(' ');
            let parts = parts.filter_map(|part| Some(part.parse::<f32>().ok()? / 255.0));
            class_of(parts.collect::<Vec<_>>().try_into().ok()?)
        }
        ("border" | "background-color", _) => Some("st-box"),
        _ => None,
    };
    style.split(';').filter_map(class).collect()
}
