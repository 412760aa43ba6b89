//! The arguments of the default output validator.

use assize_model::TokenRules;

pub(super) const KNOWN: &str = "the default validator takes case_sensitive, space_change_sensitive, \
    and either float_tolerance E, or float_absolute_tolerance E and float_relative_tolerance E";

/// A later tolerance replaces an earlier one, as a legacy group's flags follow the problem's.
pub(super) fn parse(flags: &[String]) -> Result<TokenRules, String> {
    let mut rules = TokenRules::default();
    let mut words = flags.iter();
    while let Some(flag) = words.next() {
        let mut tolerance = || {
            let number = words.next().and_then(|word| word.parse::<f64>().ok());
            match number {
                Some(number) if number.is_finite() && number >= 0.0 => Ok(Some(number)),
                _ => Err(format!("{flag} needs a number after it that is not negative")),
            }
        };
        match flag.as_str() {
            "case_sensitive" => rules.case_sensitive = true,
            "space_change_sensitive" => rules.space_sensitive = true,
            "float_absolute_tolerance" => rules.absolute_tolerance = tolerance()?,
            "float_relative_tolerance" => rules.relative_tolerance = tolerance()?,
            "float_tolerance" => {
                rules.absolute_tolerance = tolerance()?;
                rules.relative_tolerance = rules.absolute_tolerance;
            }
            _ => return Err(format!("the validator flag {flag:?} is unknown")),
        }
    }
    Ok(rules)
}

/// Refuses one list of flags that sets the same tolerance twice.
pub(super) fn check_unambiguous(flags: &[String]) -> Result<(), String> {
    for kind in ["float_absolute_tolerance", "float_relative_tolerance"] {
        if flags.iter().filter(|&flag| flag == kind || flag == "float_tolerance").count() > 1 {
            return Err("the validator flags set a tolerance more than once".to_owned());
        }
    }
    Ok(())
}
