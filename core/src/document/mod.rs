//! What every reader produces, whatever the format.

mod flaw;
mod obstacle;
mod opening;

use bytes::Bytes;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::flaw::{Flaw, without_scrambled};
pub use self::obstacle::Obstacle;
pub use self::opening::Opening;
use crate::lang::Phrase;

/// What is known about a file beside its bytes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    pub name: Option<String>,
    /// The address it was fetched from, against which its links resolve.
    pub url: Option<Url>,
    /// The charset that its server declared.
    pub charset: Option<String>,
    /// Its sender asked for a workbook's hidden sheets, rows and columns too.
    pub with_hidden: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Text,
    Csv,
    Markdown,
    Html,
    Xlsx,
    Xlsb,
    Xls,
    Ods,
    Pdf,
    Docx,
    Doc,
    Image,
    Eml,
    Zip,
    /// A career site's answer.
    Site,
    /// RSS, Atom or a channel, whose posts are its attachments.
    Feed,
}

impl Format {
    pub fn is_spreadsheet(self) -> bool {
        matches!(self, Self::Csv | Self::Xlsx | Self::Xlsb | Self::Xls | Self::Ods)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document {
    pub format: Format,
    pub title: Option<String>,
    /// The page's own address: where it was fetched, or what it calls canonical.
    pub url: Option<Url>,
    /// The day of a post, against which its dates are read.
    pub posted_on: Option<Date>,
    /// In reading order.
    pub blocks: Vec<Block>,
    /// What the reader could not take, for the sender.
    pub notes: Vec<Phrase>,
    /// What stood in place of a web page, which then has no blocks.
    pub obstacle: Option<Obstacle>,
    /// The files in an archive or a mail, however deep they lay. They have none of their own.
    pub attachments: Vec<Attachment>,
}

impl Document {
    pub fn new(format: Format, blocks: Vec<Block>) -> Self {
        Self {
            format,
            title: None,
            url: None,
            posted_on: None,
            blocks,
            notes: Vec::new(),
            obstacle: None,
            attachments: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    /// Or why it cannot be read.
    pub document: Result<Document, Phrase>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Block {
    Heading {
        level: u8,
        text: String,
    },
    /// Lines of prose. A link behind words is written `[words](url)`.
    Text(String),
    Table(Table),
    /// A schema.org JobPosting, as the page declares it.
    JobPosting(serde_json::Value),
    Opening(Opening),
    Picture(Picture),
    /// A picture that is part of a page's content and has not been fetched.
    LinkedPicture(Url),
}

/// A grid as it was laid out: titles, headers and notes are rows like any other.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Table {
    /// The sheet's name, or the table's caption.
    pub name: Option<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    /// As the sender counts it, from 1.
    pub number: u32,
    pub cells: Vec<Cell>,
}

impl Row {
    /// The cells that hold something, without those that only repeat a merged one.
    pub fn own_cells(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| !cell.merged && !cell.is_blank())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cell {
    /// Date cells are written `YYYY-MM-DD`.
    pub text: String,
    /// The targets of its hyperlinks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    /// All of it is struck through. A struck part beside a current one is left out of the text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub struck: bool,
    /// This is a copy of the merged cell that covers it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub merged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flaw: Option<Flaw>,
}

impl Cell {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty() && self.links.is_empty() && self.flaw.is_none()
    }

    /// The bytes of its text and links.
    pub fn size(&self) -> usize {
        self.links.iter().chain([&self.text]).map(String::len).sum()
    }
}

/// An image file, still encoded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture(#[serde(with = "as_base64")] pub Bytes);

mod as_base64 {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use bytes::Bytes;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Bytes::from).map_err(D::Error::custom)
    }
}
