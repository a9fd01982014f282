//! What one cell says of the fields that have no column of their own.

use super::look::{Look, is_place, look};
use crate::job::names::find_classes;
use crate::job::text::{has_han, pattern};
use crate::job::{Choice, Cleaner, CompanyType, Dictionaries, Field, PlaceKind, RecruitmentType};

/// In bytes. A longer description names other sums and places than the job's.
const TEASER: usize = 400;
/// In bytes. A longer cell under an unknown header describes the job.
const LONGEST_CELL: usize = 150;

/// A field, and the words to fill it with.
pub type Said<'a> = (Field, &'a str);

/// What a cell states in tags, or under labels of its own: `类型:校招; 内推码 A1B2`. It overrules a heading.
pub fn stated<'a>(field: Option<Field>, text: &'a str, cleaner: Cleaner<'_>) -> Vec<Said<'a>> {
    let Some(field) = field.filter(|&field| !matches!(field, Field::Requirements | Field::Experience | Field::JobCode))
    else {
        return tagged(text, cleaner.dictionaries);
    };
    let mut said = Vec::new();
    let is_short = matches!(field, Field::Notes | Field::Description) && text.len() <= TEASER;
    if is_short && text.contains([':', '：']) {
        said.extend(text.split([';', '；', '|', '\n']).flat_map(|clause| labelled(clause, cleaner)).flatten());
    }
    if field == Field::Notes && text.contains(['码', '截', '@', 'b', 'B', 'd', 'D', '地', '坐']) {
        said.extend(in_a_remark(text, cleaner));
    }
    said
}

/// What a cell of `field` only suggests, of the fields that the row still `lacks`.
pub fn suggested<'a>(
    field: Option<Field>,
    text: &'a str,
    lacks: impl Fn(Field) -> bool,
    words: &Dictionaries,
) -> Vec<Said<'a>> {
    use Field::*;
    let wanted: &[Field] = match field {
        Some(Requirements) => &[Education],
        None if text.len() > LONGEST_CELL => &[Education],
        Some(Description) => &[Education, SalaryText],
        Some(Titles) => &[RecruitmentTypes, GraduationYears, Locations, Workplace],
        Some(EmploymentType) => &[Workplace],
        _ => &[],
    };
    let find = |wanted: Field| match wanted {
        Education => degree(text),
        SalaryText => pay(text, words),
        RecruitmentTypes => round(text, words),
        GraduationYears => (text.contains('届') && !find_classes(text).is_empty()).then_some(text),
        Locations => aside(text).filter(|names| names.split(['/', '、']).all(|name| is_a_city(name, words))),
        _ if field == Some(Titles) => aside(text).filter(|name| is_a_workplace(name, words)),
        _ => words.workplaces.occurs_in(text).then_some(text),
    };
    wanted.iter().copied().filter(|&it| lacks(it)).filter_map(|it| Some((it, find(it)?))).collect()
}

/// What the tags of a Chinese job board say: `本科/3-5年`, `民营公司|50-150人`.
fn tagged<'a>(text: &'a str, words: &Dictionaries) -> Vec<Said<'a>> {
    use CompanyType::{Foreign, JointVenture, Private, StateOwned};
    const LONGEST_TAG: usize = 18;
    if text.len() > TEASER || !text.contains(['|', '/', '\'', '·']) {
        return Vec::new();
    }
    let tags =
        text.split(['|', '/', '\'', '·', ',', '\n']).map(str::trim).filter(|it| it.len() <= LONGEST_TAG && has_han(it));
    let field = |tag: &str| match words.company_types.exactly(tag.trim_end_matches("公司").trim_end_matches("企业"))
    {
        Some(StateOwned | Private | Foreign | JointVenture) => Some(Field::CompanyType),
        _ if tag != "不限" && words.degrees.exactly(tag.trim_end_matches("及以上")).is_some() => {
            Some(Field::Education)
        }
        _ if is_a_city(tag, words) && text.contains("经验") => Some(Field::Locations),
        _ => (tag.starts_with('招') && tag.ends_with('人')).then_some(Field::Headcount),
    };
    tags.filter_map(|tag| Some((field(tag)?, tag))).collect()
}

fn labelled<'a>(clause: &'a str, cleaner: Cleaner<'_>) -> Option<Vec<Said<'a>>> {
    use Field::*;
    let (label, value) = clause.split_once([':', '：']).filter(|(label, _)| label.len() <= 24)?;
    let (label, value, words) = (label.trim(), value.trim(), cleaner.dictionaries);
    if label == "类型" || label.eq_ignore_ascii_case("type") {
        return Some(Vec::from([RecruitmentTypes, EmploymentType, Workplace].map(|field| (field, value))));
    }
    let field = words.field_named(label)?;
    let holds = match field {
        RecruitmentTypes | EmploymentType | Workplace | Education | Deadline => true,
        GraduationYears | SalaryText | Locations | Headcount => look(value, cleaner) == Look::Like(field),
        _ => false,
    };
    holds.then(|| vec![(field, value)])
}

fn in_a_remark<'a>(text: &'a str, cleaner: Cleaner<'_>) -> impl Iterator<Item = Said<'a>> {
    let phrases = [
        (Field::ReferralCode, pattern!("(?:内推|推荐)码[ :：]*([a-zA-Z0-9]{4,})")),
        (
            Field::Deadline,
            pattern!("(?:^|[ ,，;；]|投递|网申|报名)截止(?:时间|日期)?[ :：至到]*([0-9][0-9年月日./-]+)"),
        ),
        (
            Field::Deadline,
            pattern!("(?i-u:\\b(?:deadline(?: of| is)?|apply by) )([a-zA-Z]{3,9} [0-9][^;]*|[0-9][^;]*)"),
        ),
        (Field::ContactEmail, pattern!("([a-zA-Z0-9._+-]+@[a-zA-Z0-9.-]+)")),
        (Field::Locations, pattern!("(?:(?i-u:\\bbase)地?|(?:工作)?地点|坐标)[ :：在]*([^，,。；;\n]+)")),
    ];
    let found =
        phrases.into_iter().filter_map(|(field, phrase)| Some((field, phrase.captures(text)?.get(1)?.as_str())));
    found.filter(move |&(field, value)| field != Field::Locations || is_place(value.trim(), cleaner))
}

/// The clause of a description that asks for a degree.
fn degree(description: &str) -> Option<&str> {
    let asks = pattern!(
        "(?:高中|中专|大专|专科|本科|硕士|博士)(?:研究生)?(?:学历|[及或]?以上)|(?:^|[|/ ]|年|统招|应届生?|届)(?:大专|本科|硕士|博士)(?:$| ?[|/])",
        "|(?i-u:(?:bachelor|master)(?:'s|s)? (?:degree|of|in))|[rR]’s [dD]egree|^(?:[BM]\\.?(?:Sc|Tech|Pharm|Com)|BA |Ph\\.?D|Diploma)",
    );
    let only_wishes = pattern!("优先|放宽|加分|(?i-u:prefer|a plus|advantage|desir)");
    let mut clauses = description.split(['；', ';', '，', '。', '\n']).flat_map(|clause| clause.split(". "));
    clauses.find(|clause| asks.is_match(clause) && !only_wishes.is_match(clause))
}

/// The one sum of money in a teaser, if it reads as pay.
fn pay<'a>(description: &'a str, words: &Dictionaries) -> Option<&'a str> {
    let may_hold_pay = description.len() <= TEASER && description.contains(['$', '£', '€', '₹', '元', '薪']);
    let [sum] = <[_; 1]>::try_from(may_hold_pay.then(|| words.find_evident_salaries(description))?).ok()?;
    Some(&description[sum.range])
}

/// The round that a title names, as words that the cleaner knows.
fn round<'a>(title: &'a str, words: &Dictionaries) -> Option<&'a str> {
    let is_in_charge = pattern!(
        "实习生?(?:导师|带教)|招(?:聘)?(?:专员|经理|主管|负责人|顾问|HR)|",
        "(?i-u:(?:intern(?:ship)?|graduate|campus) (?:program(?:me)? |recruitment )?(?:manager|coordinator|specialist))",
    );
    let for_graduates = pattern!(
        r"(?i-u)^graduate (?:[a-z]+ )*(?:engineer|developer|analyst|trader|consultant|accountant|trainee)|\bgraduate(?:$| \(| 20)"
    );
    let for_a_summer = pattern!("(?i-u)summer (?:[a-z]+ )?(?:analyst|associate|consultant)");
    let round = match words.rounds.find(title).next() {
        Some(round) if round.value.in_light_of(title) == round.value => &title[round.range],
        Some(round) => round.value.in_light_of(title).variant().name,
        None if for_a_summer.is_match(title) => RecruitmentType::SummerInternship.variant().name,
        None => for_graduates.is_match(title).then_some(RecruitmentType::Campus.variant().name)?,
    };
    (!is_in_charge.is_match(title)).then_some(round)
}

fn is_a_city(name: &str, words: &Dictionaries) -> bool {
    words.place(name).is_some_and(|place| place.kind() == PlaceKind::City)
}

/// Not "Remote Sensing".
fn is_a_workplace(aside: &str, words: &Dictionaries) -> bool {
    let qualifier = pattern!("(?i-u)^100% |[ -](?:first|only|friendly|ok)$");
    aside.split(',').any(|part| words.workplaces.exactly(&qualifier.replace_all(part, "")).is_some())
}

/// What ends a title in brackets, 后端开发（深圳）, or is all that follows a dash: `Tester - Remote`.
fn aside(title: &str) -> Option<&str> {
    let bracket = title.strip_suffix([')', '）']).and_then(|rest| rest.rsplit_once(['(', '（']));
    let dash = || title.rsplit_once("- ").filter(|(_, end)| !end.contains(' '));
    bracket.or_else(dash).map(|(_, aside)| aside)
}
