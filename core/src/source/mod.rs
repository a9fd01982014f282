//! Bytes in, a document of text, tables and images out.

mod bundle;
mod delimited;
mod encoding;
mod feed;
mod form;
mod frames;
mod heading;
mod html;
pub mod image;
mod json;
pub mod limits;
mod markdown;
pub mod ocr;
mod pdf;
pub mod sandbox;
mod seen;
mod sniff;
mod spans;
pub mod struck;
mod ticks;
mod unreadable;
mod word;
mod workbook;

use std::borrow::Cow;

use bytes::Bytes;
pub use html::{page_title, plain_text};
use sandbox::Reader;
pub use unreadable::Unreadable;

use crate::document::{Block, Document, Format, Origin, Picture, Table};
use crate::job::text::{before, pattern};

/// Reads a file of any supported format, told by its content. Blocks.
pub fn read(bytes: &Bytes, origin: &Origin) -> Result<Document, Unreadable> {
    limits::check_file_size(bytes.len())?;
    let document = match sniff::format(bytes, origin)? {
        Some(Format::Image) => Document::new(Format::Image, vec![Block::Picture(Picture(bytes.clone()))]),
        Some(Format::Pdf) => without_frames(sandbox::read(Reader::Pdf, bytes)?),
        Some(format @ (Format::Docx | Format::Doc)) => without_frames(sandbox::read(Reader::Word(format), bytes)?),
        Some(format @ (Format::Zip | Format::Eml)) => {
            sandbox::read(Reader::Bundle(format, Box::new(origin.clone())), bytes)?
        }
        Some(format) => sandbox::read(Reader::Workbook { format, with_hidden: origin.with_hidden }, bytes)?,
        None => read_encoded(bytes, origin)?,
    };
    Ok(seen::settle(document))
}

/// Reads typed or pasted text, which may hold tables. Blocks.
pub fn read_text(text: &str) -> Document {
    seen::settle(read_decoded(text, &Origin::default()).unwrap_or_else(|Unreadable(reason)| Document {
        notes: vec![reason],
        ..Document::new(Format::Text, vec![Block::Text(text.to_owned())])
    }))
}

/// The table that these lines make, if a separator divides them.
pub fn read_delimited(text: &str) -> Option<Table> {
    match delimited::read(text, false)?.ok()?.pop()? {
        Block::Table(table) => Some(table),
        _ => None,
    }
}

fn read_encoded(bytes: &[u8], origin: &Origin) -> Result<Document, Unreadable> {
    let decoded = encoding::decode(bytes, origin.charset.as_deref()).ok_or_else(sniff::unknown)?;
    if decoded.text.trim().is_empty() {
        return Err(Unreadable(phrase!("This file is empty.", "这个文件是空的。")));
    }
    let mut document = limits::check_prose(read_decoded(&decoded.text, origin)?)?;
    if decoded.damaged {
        document.notes.push(phrase!(
            "Some characters in this file are damaged, and appear as �.",
            "文件中有些字符已损坏，显示为 �。"
        ));
    }
    Ok(document)
}

fn read_decoded(text: &str, origin: &Origin) -> Result<Document, Unreadable> {
    let text =
        if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { Cow::from(text) };
    if sniff::is_xml_spreadsheet(&text) {
        return Err(sniff::unknown());
    }
    if let Some(answer) = crate::sites::read_saved(&text) {
        return Ok(answer);
    }
    if feed::is_feed(&text) {
        return sandbox::read(Reader::Feed(origin.url.clone()), text.as_bytes());
    }
    if let Some(table) = json::read(&text) {
        return Ok(Document::new(Format::Text, vec![Block::Table(table?)]));
    }
    // A README may open with a tag, and a CSV cell may hold Markdown.
    let has_pipe_table = markdown::has_pipe_table(&text);
    let is_page = sniff::is_html(&text);
    let is_whole_page =
        is_page && text.trim_start().get(..5).is_some_and(|start| ["<!doc", "<html"].contains(&&*start.to_lowercase()));
    if is_whole_page || (is_page && !has_pipe_table && !markdown::has_heading(&text)) {
        return read_html(&text, origin);
    }
    let name = origin.name.as_deref().unwrap_or_default().to_lowercase();
    let named_as_table = [".csv", ".tsv", ".xls"].iter().any(|extension| name.ends_with(extension));
    let is_markdown = has_pipe_table || markdown::has_html_table(&text);
    let opens_as_table =
        || delimited::read(&text[..text.floor_char_boundary(text.find('|').unwrap_or(0))], false).is_some();
    // A file that ends inside a quoted cell was cut short, and half a link or half a figure is a wrong one.
    let cut =
        pattern!(r#"[,;]("[^"\n,;][^"\n]*)$"#).captures(before(&text, text.len(), 4000)).map(|cell| cell[1].len());
    if (!is_markdown || (named_as_table && opens_as_table()))
        && let Some(blocks) = delimited::read(&text[..text.len() - cut.unwrap_or(0)], named_as_table)
    {
        let note = phrase!(
            "This file seems to be cut short. Its last cell was left out, and rows may be missing.",
            "这个文件好像不完整：最后一个单元格已略去，后面可能还缺了一些行。"
        );
        return Ok(Document { notes: cut.map(|_| note).into_iter().collect(), ..Document::new(Format::Csv, blocks?) });
    }
    if is_markdown {
        let blocks = markdown::read(&text, |table| read_html(table, &Origin::default()))?;
        return Ok(Document::new(Format::Markdown, blocks));
    }
    Ok(Document::new(Format::Text, vec![Block::Text(text.into_owned())]))
}

fn read_html(page: &str, origin: &Origin) -> Result<Document, Unreadable> {
    sandbox::read(Reader::Html(Box::new(origin.clone())), page.as_bytes())
}

fn without_frames(document: Document) -> Document {
    form::join_to_text(frames::remove(document))
}
