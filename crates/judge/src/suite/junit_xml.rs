//! Results in JUnit's XML, as test runners of every language write them.

use assize_model::{Outcome, Verdict, printable};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::Heading;
use super::command::Entry;

pub(super) fn read(xml: &str) -> Result<Vec<Entry>, String> {
    entries(xml).map_err(|error| format!("left results that are not XML: {error}"))
}

fn entries(xml: &str) -> Result<Vec<Entry>, quick_xml::Error> {
    let (mut reader, mut entries, mut current) = (Reader::from_str(xml), Vec::new(), None::<Entry>);
    reader.config_mut().expand_empty_elements = true;
    loop {
        match (reader.read_event()?, &mut current) {
            (Event::Start(tag), None) if tag.name().as_ref() == "testcase" => {
                let parts = ["classname", "name"].map(|name| attribute(&tag, name));
                let name = Vec::from_iter(parts.into_iter().flatten()).join("::");
                current = Some((
                    Heading { name, ..Heading::default() },
                    Outcome::without_run(Verdict::AC, String::new()),
                    false,
                ));
            }
            (Event::Start(tag), Some((_, outcome, was_skipped))) => {
                let span = reader.read_to_end(tag.name())?;
                let text =
                    text(xml.get(span.start as usize..span.end as usize).unwrap_or_default());
                let message = attribute(&tag, "message").unwrap_or(text.clone());
                match tag.name().as_ref() {
                    "failure" => (outcome.verdict, outcome.message) = (Verdict::WA, message),
                    "error" => (outcome.verdict, outcome.message) = (Verdict::RTE, message),
                    "skipped" => {
                        (outcome.verdict, *was_skipped) = (Verdict::WA, true);
                        outcome.message = super::SKIPPED.to_owned();
                    }
                    "system-out" | "system-err" => outcome.stderr += &text,
                    _ => {}
                }
            }
            // A test counts only once its element is complete.
            (Event::End(_), Some(_)) => entries.extend(current.take()),
            (Event::Eof, _) => return Ok(entries),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let value = tag.try_get_attribute(name).ok()??.value;
    Some(text(&value)).filter(|text| !text.is_empty())
}

fn text(raw: &str) -> String {
    let literal = raw.trim().strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
    let text = literal.map_or_else(|| unescape(raw).unwrap_or(raw.into()), Into::into);
    printable(format!("{:.4096}", text.trim()).as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_complete_case_is_read_at_any_depth() {
        let xml = r#"<testsuites><testsuite><testsuite><testcase classname="a" name="b &amp; c"/></testsuite>
            <testcase name="d"><properties><property name="x"/></properties><failure><![CDATA[1 < 2]]></failure></testcase>
            <testcase name="e"><error message="boom">trace</error></testcase><testcase name="f"><skipped/></testcase>
            <testcase name="cut off">"#;
        let found: Vec<_> = read(xml)
            .unwrap()
            .into_iter()
            .map(|(heading, outcome, was_skipped)| {
                format!("{} {} {:.5} {was_skipped}", heading.name, outcome.verdict, outcome.message)
            })
            .collect();
        assert_eq!(
            found,
            ["a::b & c AC  false", "d WA 1 < 2 false", "e RTE boom false", "f WA this  true"]
        );
    }
}
