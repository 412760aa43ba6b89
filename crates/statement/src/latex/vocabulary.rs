//! The commands that are only data: symbols, accents, colours, headings, and what shapes paper.

/// `key:value` pairs. The values are characters.
pub(super) const SYMBOLS: &str = r##"#:# $:$ %:% &:& _:_ {:{ }:} ss:ß ae:æ AE:Æ oe:œ OE:Œ o:ø O:Ø
    aa:å AA:Å l:ł L:Ł i:ı j:ȷ dh:ð DH:Ð th:þ TH:Þ dj:đ DJ:Đ ng:ŋ NG:Ŋ S:§ P:¶ dag:† ddag:‡ dots:…
    ldots:… textellipsis:… copyright:© textcopyright:© textregistered:® texttrademark:™ pounds:£
    textsterling:£ euro:€ texteuro:€ EUR:€ textyen:¥ textcent:¢ textdollar:$ textdegree:° degree:°
    textcelsius:℃ textbackslash:\ backslash:\ textasciitilde:~ texttildelow:~ textasciicircum:^
    textasciigrave:` textunderscore:_ textbar:| textless:< textgreater:> textbraceleft:{
    textbraceright:} lbrack:[ rbrack:] textbullet:• textperiodcentered:· textasteriskcentered:*
    textendash:– textemdash:— textquoteleft:‘ textquoteright:’ lq:‘ rq:’ textquotedblleft:“
    textquotedblright:” textquotesingle:' textquotedbl:" dq:" quotedblbase:„ glqq:„ grqq:“ glq:‚
    grq:‘ flqq:« frqq:» guillemotleft:« guillemotright:» guillemetleft:« guillemetright:»
    textexclamdown:¡ textquestiondown:¿ textvisiblespace:␣ texttimes:× textdiv:÷ textpm:±
    textminus:− textmu:µ textonehalf:½ textonequarter:¼ textperthousand:‰ textnumero:№ No:№
    textsection:§ textdagger:† textleftarrow:← textrightarrow:→ textuparrow:↑ textdownarrow:↓
    checkmark:✓ slash:/ LaTeX:LaTeX TeX:TeX"##;

/// The values are combining characters, in hexadecimal.
pub(super) const ACCENTS: &str = r#"`:300 ':301 ^:302 ~:303 =:304 u:306 .:307 ":308 r:30A H:30B
    v:30C d:323 c:327 k:328 b:331"#;

/// Commands that say nothing to a reader of a page. The values are shapes for `Stream::skip`.
pub(super) const IGNORED: &str = "documentclass:om usepackage:om usetikzlibrary:m tikzset:m
    pgfplotsset:m lstset:m lstdefinestyle:mm sisetup:m hypersetup:m captionsetup:om geometry:m
    setlist:om selectlanguage:m pagestyle:m thispagestyle:m pagenumbering:m plainproblemname:m
    newlength:m setlength:mm addtolength:mm settowidth:mm linespread:m fontsize:mm fontfamily:m
    fontencoding:m selectfont: vspace:*m addvspace:m enlargethispage:*m needspace:m vskip:d kern:d
    parindent:d parskip:d itemsep:d tabcolsep:d baselineskip:d fboxsep:d noindent: indent:
    pagebreak:o nopagebreak:o nolinebreak:o nobreak: allowbreak: samepage: vfill: vfil: relax:
    leavevmode: ignorespaces: unskip: sloppy: fussy: frenchspacing: raggedbottom: strut: null:
    hyphenation:m FloatBarrier: columnbreak: phantomsection: index:m vphantom:m noalign:m
    arraybackslash: arrayrulecolor:om rowcolors:ommm boldmath: unboldmath: qedhere: appendix:
    displaybreak:o allowdisplaybreaks:o nonumber: notag: endhead: endfirsthead: endfoot:
    endlastfoot: -: /: @: !: maketitle: author:m date:m remainingsamples: Example: Examples:";

/// Environments that draw, which takes TeX itself.
pub(super) const DRAWINGS: &[&str] =
    &["tikzpicture", "picture", "pspicture", "asy", "circuitikz", "forest", "tikzcd", "axis"];

pub(super) const COLOURS: &str = "red:st-red maroon:st-red brickred:st-red crimson:st-red
    darkred:st-red orange:st-orange brown:st-orange yellow:st-yellow olive:st-yellow gold:st-yellow
    green:st-green lime:st-green forestgreen:st-green darkgreen:st-green olivegreen:st-green
    teal:st-teal cyan:st-teal blue:st-blue navy:st-blue navyblue:st-blue royalblue:st-blue
    darkblue:st-blue purple:st-purple violet:st-purple magenta:st-purple pink:st-purple gray:st-grey
    grey:st-grey darkgray:st-grey lightgray:st-grey";

/// The words that LaTeX's classes supply.
#[derive(Debug, Clone, Copy)]
pub(super) enum Word {
    Input,
    Output,
    Interaction,
    Scoring,
    Note,
    Figure,
    Table,
}

const WORDS: &[(&str, &str)] = &[
    ("en", "Input|Output|Interaction|Scoring|Note|Figure|Table"),
    ("de", "Eingabe|Ausgabe|Interaktion|Bewertung|Hinweis|Abbildung|Tabelle"),
    ("es", "Entrada|Salida|Interacción|Puntuación|Nota|Figura|Tabla"),
    ("fr", "Entrée|Sortie|Interaction|Score|Remarque|Figure|Tableau"),
    ("nl", "Invoer|Uitvoer|Interactie|Score|Opmerking|Figuur|Tabel"),
    ("pt", "Entrada|Saída|Interação|Pontuação|Observação|Figura|Tabela"),
    (
        "ru",
        "Входные данные|Выходные данные|Протокол взаимодействия|Система оценки|Примечание|Рисунок|Таблица",
    ),
    ("sv", "Indata|Utdata|Interaktion|Poängsättning|Anmärkning|Figur|Tabell"),
    ("uk", "Вхідні дані|Вихідні дані|Протокол взаємодії|Оцінювання|Примітка|Рисунок|Таблиця"),
    ("zh", "输入格式|输出格式|交互方式|评分方式|说明|图|表"),
];

impl Word {
    pub fn in_language(self, code: &str) -> &'static str {
        let own = WORDS.iter().find(|(language, _)| code.split('-').next() == Some(language));
        own.unwrap_or(&WORDS[0]).1.split('|').nth(self as usize).unwrap_or_default()
    }
}

pub(super) fn look_up(table: &'static str, key: &str) -> Option<&'static str> {
    table.split_ascii_whitespace().find_map(|pair| pair.strip_prefix(key)?.strip_prefix(':'))
}
