//! Turns elements into lines of text, as a browser would break them.

use base64::prelude::{BASE64_STANDARD, Engine};
use ego_tree::NodeId;
use scraper::ElementRef;
use url::Url;

use super::cards::{Card, Cards};
use super::clutter::Clutter;
use super::element::{resolve, squeeze, text_of};
use super::table;
use crate::document::{Block, Cell, Picture};
use crate::job::text::{has_han, pattern};
use crate::lang::Lang;
use crate::source::form::Form;
use crate::source::{Unreadable, struck};

/// Below this depth an element is taken as plain text, which bounds the recursion.
const MAX_RECURSION: usize = 200;

#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt", "fieldset",
    "figcaption", "figure", "footer", "form", "header", "hr", "main", "ol", "p", "section", "summary", "table", "td",
    "th", "tr", "ul",
];

pub struct Flow<'a> {
    clutter: &'a Clutter,
    cards: Option<&'a Cards<'a>>,
    /// The parts of the last card that went first, and its link.
    written: Vec<NodeId>,
    written_link: Option<NodeId>,
    base: Option<&'a Url>,
    blocks: Vec<Block>,
    text: String,
    /// Set while reading a table cell, whose links stand beside its text.
    cell: Option<Cell>,
    depth: usize,
    preformatted: bool,
    struck: bool,
}

impl<'a> Flow<'a> {
    pub fn new(clutter: &'a Clutter, base: Option<&'a Url>) -> Self {
        Self {
            clutter,
            cards: None,
            written: Vec::new(),
            written_link: None,
            base,
            blocks: Vec::new(),
            text: String::new(),
            cell: None,
            depth: 0,
            preformatted: false,
            struck: false,
        }
    }

    pub fn with_cards(self, cards: &'a Cards<'a>) -> Self {
        Self { cards: Some(cards), ..self }
    }

    pub fn read(mut self, root: ElementRef<'_>) -> Result<Vec<Block>, Unreadable> {
        self.children(root)?;
        self.end_text();
        Ok(self.blocks)
    }

    /// Reads an element as one run of lines.
    pub fn cell(&self, element: ElementRef<'_>) -> Cell {
        let mut flow = Self { cell: Some(Cell::default()), depth: self.depth, ..Self::new(self.clutter, self.base) };
        flow.struck = self.struck || element.parent().and_then(ElementRef::wrap).is_some_and(is_struck);
        // Only tables can fail, and inside a cell they are read as text.
        let _ = flow.children(element);
        let text = flow.text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        Cell { text, ..flow.cell.unwrap_or_default() }
    }

    fn target(&self, link: ElementRef<'_>) -> Option<String> {
        let href = link.attr("href").unwrap_or_default().trim();
        let is_contact = href.starts_with("mailto:") || href.starts_with("tel:");
        if is_contact { Some(href.to_owned()) } else { resolve(self.base, href).map(String::from) }
    }

    fn children(&mut self, parent: ElementRef<'_>) -> Result<(), Unreadable> {
        if self.depth >= MAX_RECURSION {
            self.words(&text_of(parent));
            return Ok(());
        }
        self.depth += 1;
        let was_struck = self.struck;
        self.struck |= is_struck(parent);
        let mut after_element = false;
        for node in parent.children() {
            if let Some(text) = node.value().as_text() {
                self.words(text);
                after_element = false;
            } else if let Some(element) = ElementRef::wrap(node) {
                // Styled siblings with nothing between them are tags or badges, set apart by a stylesheet.
                let styled = element.attr("class").is_some() && element.attr("style").is_none();
                if after_element && styled && !self.text.ends_with([':', '：']) {
                    self.words(" ");
                }
                self.element(element)?;
                after_element = styled;
            }
        }
        self.depth -= 1;
        self.struck = was_struck;
        Ok(())
    }

    fn element(&mut self, element: ElementRef<'_>) -> Result<(), Unreadable> {
        let in_cell = self.cell.is_some();
        if if in_cell { self.clutter.is_unseen(element) } else { self.clutter.is_clutter(element) } {
            return Ok(());
        }
        if let Some(card) = self.cards.and_then(|cards| cards.get(element)) {
            return self.card(card, element);
        }
        match element.value().name() {
            _ if self.written.contains(&element.id()) => self.end_line(),
            "span" if is_a_badge(element) && !self.text.ends_with([' ', ':', '：']) => {
                self.end_line();
                self.children(element)?;
            }
            "br" => self.text.push('\n'),
            "a" => self.link(element)?,
            "img" if !in_cell => self.picture(element),
            "table" if !in_cell => self.table(element)?,
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") if !in_cell => self.heading(name, element)?,
            "ul" | "ol" | "div" if !in_cell && table::is_grid(element, self.clutter) => {
                let grid = table::read_grid(element, |cell| self.cell(cell), |link| self.target(link));
                self.push(Block::Table(grid));
            }
            "li" => {
                self.end_line();
                self.text.push_str(if in_cell { "" } else { "- " });
                self.children(element)?;
                if self.text.ends_with("\n- ") || self.text == "- " {
                    self.text.truncate(self.text.len() - 2);
                }
                self.end_line();
            }
            "pre" => {
                self.end_line();
                let before = std::mem::replace(&mut self.preformatted, true);
                self.children(element)?;
                self.preformatted = before;
                self.end_line();
            }
            name if BLOCKS.contains(&name) || (name.len() == 2 && name.starts_with('h')) => {
                self.end_line();
                self.children(element)?;
                self.end_line();
            }
            _ => self.children(element)?,
        }
        Ok(())
    }

    fn words(&mut self, text: &str) {
        let marked = self.struck.then(|| struck::mark(&text.replace('\n', " ")));
        for c in marked.as_deref().unwrap_or(text).chars() {
            if !c.is_whitespace() || (self.preformatted && matches!(c, '\n' | '\t')) {
                self.text.push(c);
            } else if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
                self.text.push(' ');
            }
        }
    }

    fn end_line(&mut self) {
        let after_bullet = self.text.ends_with("\n- ") || self.text == "- ";
        if !self.text.is_empty() && !self.text.ends_with('\n') && !after_bullet {
            self.text.truncate(self.text.trim_end_matches(' ').len());
            self.text.push('\n');
        }
    }

    fn end_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        if !matches!(text.trim(), "" | "-") {
            self.blocks.push(Block::Text(text.trim().to_owned()));
        }
    }

    fn push(&mut self, block: Block) {
        self.end_text();
        self.blocks.push(block);
    }

    /// Its title as a heading, its details under their labels, and then whatever else it says.
    fn card(&mut self, card: &Card<'_>, whole: ElementRef<'_>) -> Result<(), Unreadable> {
        let title = self.cell(card.title).text.lines().next().unwrap_or_default().replace(['[', ']'], " ");
        let lang = if has_han(&title) { Lang::Zh } else { Lang::En };
        let target = card.link.and_then(|link| self.target(link));
        let text = target.map_or_else(|| title.clone(), |target| format!("[{title}]({})", escaped(&target)));
        self.push(Block::Heading { level: 3, text });
        for (field, part) in &card.details {
            let value = self.cell(*part).text.replace('\n', " ");
            let is_labelled = value.contains([':', '：']);
            self.text += &if is_labelled { value } else { format!("{}: {value}", field.label(lang)) };
            self.text.push('\n');
        }
        self.written = card.details.iter().map(|(_, part)| part.id()).chain([card.title.id()]).collect();
        self.written_link = card.link.map(|link| link.id());
        self.children(whole)?;
        self.end_line();
        Ok(())
    }

    fn heading(&mut self, tag: &str, element: ElementRef<'_>) -> Result<(), Unreadable> {
        self.end_text();
        self.children(element)?;
        let lines: Vec<_> = std::mem::take(&mut self.text).lines().map(squeeze).filter(|it| !it.is_empty()).collect();
        let text = lines.join(" | ");
        if !text.is_empty() {
            self.blocks.push(Block::Heading { level: tag.as_bytes()[1] - b'0', text });
        }
        Ok(())
    }

    fn link(&mut self, element: ElementRef<'_>) -> Result<(), Unreadable> {
        let (start, blocks) = (self.text.len(), self.blocks.len());
        self.children(element)?;
        let Some(target) = self.target(element).filter(|_| self.written_link != Some(element.id())) else {
            return Ok(());
        };
        if let Some(cell) = &mut self.cell {
            let words = self.text.get(start..).unwrap_or_default();
            cell.links.push(if self.struck || struck::is_wholly_marked(words) {
                struck::mark(&target)
            } else {
                target
            });
            return Ok(());
        }
        let target = escaped(&target);
        // A link around a whole card goes behind the card's first line.
        let start = if blocks == self.blocks.len() { start } else { 0 };
        if let Some(Block::Heading { text, .. }) = self
            .blocks
            .get_mut(blocks..)
            .and_then(|new| new.iter_mut().find(|block| matches!(block, Block::Heading { .. })))
        {
            *text = format!("[{text}]({target})");
        } else if let Some(inside) = self.text.get(start..)
            && let Some(words) = inside.lines().map(str::trim).find(|line| !line.is_empty())
            && let Some(at) = inside.find(words)
        {
            let linked =
                if words == target { target } else { format!("[{}]({target})", words.replace(['[', ']'], " ")) };
            self.text.replace_range(start + at..start + at + words.len(), &linked);
        }
        Ok(())
    }

    fn picture(&mut self, image: ElementRef<'_>) {
        let Some(source) = ["data-src", "data-original", "src"].into_iter().find_map(|name| image.attr(name)) else {
            return;
        };
        let is_small = ["width", "height", "data-w"]
            .into_iter()
            .filter_map(|name| image.attr(name)?.trim_end_matches("px").parse::<u32>().ok())
            .any(|pixels| pixels < 150);
        if is_small {
            return;
        }
        if let Some((_, encoded)) = source.strip_prefix("data:image/").and_then(|data| data.split_once(";base64,")) {
            if let Some(bytes) = BASE64_STANDARD.decode(encoded.trim()).ok().filter(|bytes| bytes.len() > 4096) {
                self.push(Block::Picture(Picture(bytes.into())));
            }
            return;
        }
        let marks = [Some(source), image.attr("class"), image.attr("alt")].map(Option::unwrap_or_default).join(" ");
        let marks = marks.to_ascii_lowercase();
        let is_ornament = ["logo", "icon", "avatar", "emoji", "spinner", ".svg", ".gif", "fmt=gif", "fmt=svg"]
            .iter()
            .any(|mark| marks.contains(mark));
        if let Some(url) = resolve(self.base, source).filter(|_| !is_ornament) {
            self.push(Block::LinkedPicture(url));
        }
    }

    fn table(&mut self, element: ElementRef<'_>) -> Result<(), Unreadable> {
        let weight = self.clutter.weight(element);
        let holds_data = table::holds_data(element, self.clutter);
        if !holds_data && (weight.has_table || !table::has_labels(element)) {
            self.end_line();
            return self.children(element);
        }
        let table = table::read(element, |cell| self.cell(cell))?;
        // A box of facts beside a longer text describes the same job as that text.
        let is_a_box = |form: &Form| form.is_plainly_one && weight.text * 2 < self.clutter.total;
        match Form::of(&table.rows).filter(|form| is_a_box(form) || form.is_untitled()) {
            Some(form) => {
                self.end_line();
                self.text.push_str(&form.lines);
            }
            None if holds_data => self.push(Block::Table(table)),
            None => {
                self.end_line();
                self.children(element)?;
            }
        }
        Ok(())
    }
}

/// For Markdown's brackets.
fn escaped(target: &str) -> String {
    target.replace('(', "%28").replace(')', "%29").replace(' ', "%20")
}

/// `New` beside a title is set apart by a stylesheet.
fn is_a_badge(element: ElementRef<'_>) -> bool {
    element.value().classes().any(|class| pattern!("^(?:badge|tag)(?:$|[-_])").is_match(class))
}

fn is_struck(element: ElementRef<'_>) -> bool {
    matches!(element.value().name(), "s" | "del" | "strike")
        || element.attr("style").is_some_and(|style| style.contains("line-through"))
        || element
            .value()
            .classes()
            .any(|class| matches!(class, "line-through" | "text-decoration-line-through" | "strikethrough"))
}
