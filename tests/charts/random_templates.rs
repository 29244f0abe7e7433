//! Seeded templates. Most arguments have the type that their function needs, and some have not.

use fastrand::Rng;

/// `RESULT name ARGUMENTS`, in the letters of [`Writer::value`]. None of these is random or reads the clock.
const FUNCTIONS: &str = "a and aa,a or aaa,b not a,a index mk,a index li,a index mkk,i len l,i len s,s print aaa,\
    s println aa,s printf Fa,s printf Faa,s printf Fn,s printf Fn,s printf Fs,s html a,s js a,s urlquery aa,a default aa,\
    b empty a,a coalesce aaa,b all aa,b any aa,a ternary aab,s typeOf a,s kindOf a,b eq aa,b eq ss,b ne ii,b lt nn,b le ss,\
    b gt ii,b ge ff,b deepEqual aa,s toString a,l toStrings a,s quote aa,s squote a,s cat aaa,s join sl,s indent is,\
    s nindent is,s trim s,s trimAll ss,s trimPrefix ss,s trimSuffix ss,s trunc is,s substr iis,s replace sss,s repeat is,\
    b contains ss,b hasPrefix ss,b hasSuffix ss,s plural ssi,l splitList ss,a split ss,a splitn sis,s upper s,s lower s,\
    s title s,s untitle s,s swapcase s,s camelcase w,s snakecase w,s kebabcase w,s abbrev is,s abbrevboth iis,s wrap is,\
    s wrapWith iss,s nospace s,s initials s,l list aa,l append la,l prepend la,l concat ll,a first l,a last l,l rest l,\
    l initial l,l reverse l,l compact l,l uniq l,l without la,b has al,l slice li,l slice lii,l chunk il,l sortAlpha a,\
    m dict kaka,m dict aaa,a get mk,b hasKey mk,m set mkn,m unset mk,l pluck kmm,m pick mkk,m omit mk,a dig kam,a dig kkam,\
    m merge mm,m mergeOverwrite mm,m merge mmm,m mustMergeOverwrite mmm,a deepCopy a,i int n,n int64 N,f float64 N,i atoi N,\
    n toDecimal N,n add1 n,n add nnn,n sub nn,n mul nn,n div nn,n mod nn,n max nn,n min nn,f add1f n,f addf nn,f subf nn,\
    f mulf nn,f divf nn,f maxf nn,f minf nn,f floor n,f ceil n,f round ni,l until i,l untilStep iii,s seq i,s seq iii,\
    s base p,s dir p,s clean p,s ext p,b isAbs p,b regexMatch rs,s regexFind rs,l regexFindAll rsi,s regexReplaceAll rsR,\
    s regexReplaceAllLiteral rsR,l regexSplit rsi,s regexQuoteMeta s,s sha1sum s,s sha256sum s,s adler32sum s,s b64enc s,\
    s b64dec s,s b32enc s,s toJson a,s toPrettyJson a,s toRawJson a,s toYaml a,s toYaml m,s toYaml s,s toYamlPretty a,\
    s toToml m,m fromYaml Y,l fromYamlArray Y,m fromJson J,l fromJsonArray J,m fromToml T,a semver v,b semverCompare Vv,\
    b semverCompare Vv,m urlParse u,s urlJoin U,s date Lt,s dateInZone LtZ,s unixEpoch t,s duration N,s durationRound D,\
    a required sa,s tpl sa,a toDate LE";
const STRINGS: &[&str] = &[
    "",
    " ",
    "a",
    "b",
    "hello world",
    "  padded  ",
    "a,b,,c",
    ",",
    "-",
    "yes",
    "null",
    "1.0",
    "0x1F",
    "1e3",
    "12:30",
    "~",
    "two\\nlines",
    "ends\\n",
    "\\n\\n",
    " lead\\nx",
    "a\\tb\\nc",
    "tab\\t",
    "é ü ß",
    "日本語",
    "😀",
    "a: b",
    "# c",
    "- d",
    "'q'",
    "\\\"",
    "<a&b>",
    "{x}",
    "2001-01-01",
    "back\\\\slash",
    "aGVsbG8=",
    "\\x01",
    "\\u00a0",
    "HTTPServer v2_beta",
    "a\\r\\nb",
    "*",
    "=",
    "<<",
    "the quick brown fox jumps over the lazy dog and keeps on running until it is well past the eightieth column of text",
];

struct Writer {
    rng: Rng,
    /// How many `range`s and `with`s are open. Inside one, the dot is not the chart's.
    depth: usize,
}

pub fn template(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), depth: 0 };
    let text = format!("{{{{ $v := .Values.word }}}}{}", writer.block(if seed.is_multiple_of(3) { 2 } else { 0 }));
    if !seed.is_multiple_of(10) {
        return text;
    }
    // One slip of the fingers, for the parser.
    let mut characters: Vec<char> = text.chars().collect();
    let at = writer.rng.usize(..characters.len());
    let slip = writer.rng.choice("  ().$|-,:=\"'`1e\n".bytes()).map(char::from);
    characters.splice(at..at + writer.rng.usize(..2), slip.filter(|_| writer.rng.u8(..4) > 0));
    characters.into_iter().collect()
}

impl Writer {
    fn pick(&mut self, choices: &str) -> String {
        self.rng.choice(choices.split('§').collect::<Vec<_>>()).unwrap().to_owned()
    }

    fn several(&mut self, choices: &str, most: usize) -> String {
        (0..self.rng.usize(1..=most)).map(|_| self.pick(choices)).collect()
    }

    fn action(&mut self, inside: &str) -> String {
        format!("{}{}{inside}{}", self.pick("§§ x §\n"), self.pick("{{ §{{§{{- §{{\n"), self.pick(" }}§}}§ -}} § }}\n"))
    }

    fn block(&mut self, levels: usize) -> String {
        let [value, list, map] = ['a', 'l', 'm'].map(|kind| self.value(kind, 1));
        let opening = match if levels == 0 { 0 } else { self.rng.u8(..9) } {
            0 => {
                let call = self.call(None, 2);
                let shown = self.pick("§§§ | toJson§ | toYaml§ | printf \"%T %[1]v\"");
                return self.action(&format!("{call}{shown}"));
            }
            1 => return [format!("$v = {value}"), "$v".into()].map(|inside| self.action(&inside)).concat(),
            2 => return [self.block(levels - 1), self.block(levels - 1), self.action("toJson $.Values.map")].concat(),
            3 | 4 => format!("if {value}"),
            5 => format!("with $v := {value}"),
            6 => format!("range {list}"),
            7 => format!("range $k, $v := {}", if self.rng.bool() { list } else { map }),
            _ => format!("range $v = {value}"),
        };
        let keyword = opening.split(' ').next().unwrap().to_owned();
        let mut text = self.action(&opening);
        self.depth += usize::from(keyword != "if");
        text += &self.block(levels - 1);
        if keyword == "range" {
            text +=
                &self.pick("§{{ $v }}§{{ if $v }}{{ break }}{{ end }}§{{ if $v }}{{ continue }}{{ end }}!§{{/* c */}}");
        }
        self.depth -= usize::from(keyword != "if");
        if self.rng.bool() {
            let condition =
                if keyword != "range" && self.rng.bool() { format!(" {keyword} $v") } else { String::new() };
            text += &(self.action(&format!("else{condition}")) + &self.action("$v"));
        }
        text + &self.action("end")
    }

    fn call(&mut self, result: Option<char>, levels: usize) -> String {
        let fitting =
            FUNCTIONS.split(',').filter(|entry| result.is_none_or(|kind| kind == 'a' || entry.starts_with(kind)));
        let entry: Vec<&str> = self.rng.choice(fitting.collect::<Vec<_>>()).unwrap().split(' ').collect();
        let mut arguments: Vec<String> = entry[2].chars().map(|kind| self.value(kind, levels - 1)).collect();
        let piped = arguments.pop_if(|last| last != "nil" && self.rng.u8(..4) == 0).map(|last| last + " | ");
        format!("{}{} {}", piped.unwrap_or_default(), entry[1], arguments.join(" "))
    }

    fn value(&mut self, kind: char, levels: usize) -> String {
        let kind = if self.rng.u8(..40) == 0 && kind != 't' { 'a' } else { kind };
        if levels > 0 && "asilmbnf".contains(kind) && self.rng.u8(..3) == 0 {
            return format!("({})", self.call(Some(kind), levels));
        }
        let text = match kind {
            'a' if self.depth > 0 && self.rng.u8(..4) == 0 => return self.pick(".§.name§$v.name"),
            'a' if self.rng.u8(..6) == 0 => return self.pick("nil§$v§$.Values.nothing§$.Values.lost§($.Values.lost).x§$.Values.map.c.d"),
            'a' => return self.rng.choice("sslmbnf".bytes()).map(|kind| self.value(kind.into(), 0)).unwrap(),
            'b' => return self.pick("true§false§$.Values.flag§$.Values.off"),
            'i' => return self.pick("0§1§1§2§2§3§5§8§12§-1§-3"),
            'f' => return self.pick("1.5§-2.25§0.1§2.0§1e6§1e-7§123456.789§1e21§$.Values.half§$.Values.million§$.Values.number"),
            'n' => return self.rng.choice("iiffN".bytes()).map(|kind| self.value(kind.into(), 0)).unwrap(),
            'l' => return self.pick("$.Values.words§$.Values.mixed§$.Values.none§$.Values.objects§(list 1 2 1)§(concat)§(keys $.Values.map | sortAlpha)"),
            'm' => return self.pick("$.Values.map§$.Values.other§$.Values.blank§$.Values.map.c§(dict)§(dict \"a\" (list) \"c\" (dict \"e\" 0))§($.Values.lost)"),
            't' => return format!("(dateModify \"{}\" (toDate \"2006-01-02\" \"2024-02-28\"))", self.several("1h§30m§1.5s§4000h§7ms", 3)),
            'Y' | 'J' | 'T' if self.rng.bool() => {
                let function = [('Y', "toYaml"), ('J', "toJson"), ('T', "toToml")].into_iter().find(|pair| pair.0 == kind);
                return format!("({} {})", function.unwrap().1, self.value(if kind == 'T' { 'm' } else { 'a' }, 1));
            }
            'U' => return format!("(urlParse {})", self.value('u', 0)),
            's' if self.rng.u8(..5) == 0 => return self.pick("$.Values.word§$.Values.empty§$.Values.text§$.Release.Name§`r\\n`"),
            's' => (0..self.rng.usize(1..3)).map(|_| self.rng.choice(STRINGS).unwrap().to_owned()).collect(),
            other => self.special_text(other),
        };
        format!("\"{text}\"")
    }

    fn special_text(&mut self, kind: char) -> String {
        match kind {
            'k' => self.pick("a§b§c§d§e§x y§lost§a10§a9§1§true"),
            'w' => self.several("a§bc§A§HTTP§Word§2§34§_§-§ §.§é§+§__", 6),
            'N' => self.pick("7§-12§010§0x1F§1_000§2.0§2.50§1e3§ 1§+4§§abc§0b11§10.§0644§.5"),
            'F' => {
                let directive = [self.pick("§§§-§0§+§ §#§+0"), self.pick("§§5§12§.2§8.3§.0§[1]"), self.pick("v§v§s§d§d§q§f§g§e§x§t§c§o§b§U§%§T§")];
                format!("{}%{}{}", self.pick("§a "), directive.concat(), self.pick("§§-%v§%s"))
            }
            'p' => self.several("/§/§a§b.c§..§.§.x", 6),
            'r' => self.several("a§l+§.§^§$§\\\\d*§(o|e)§[a-c]§\\\\s§(?P<n>\\\\w)§,?§\\\\b§(?i)H§[^,]*", 3),
            'R' => self.several("x§$1§${1}§$n§${n}§$0§$$§$§ ", 3),
            'Y' => self.several("a: 1\\n§b: yes\\n§c: [1, {d: ~}]\\n§1: 0x10\\n§on: 1e3\\n§- x\\n§e: &e {f: 010}\\n§<<: {a: 2}\\n§g: 2001-01-01\\n§---\\n§h: |\\n  t\\n§text", 4),
            'J' => self.pick("{}§[]§null§1§{\\\"a\\\":1e2,\\\"a\\\":[null]}§[1.10,\\\"\\\\u00e9\\\"]§§ true§[-0]"),
            'T' => self.several("a = 1\\n§b = 1.5\\n§c = [1, 'x']\\n§[d]\\n§[[e]]\\n§f.g = true\\n§h = [{i = 0x1f}]\\n", 3),
            'v' => [self.pick("§§v"), self.pick("0§1§1.2§1.2.3§1.2.4§0.0.3§0.2.0§1.3.0§2.0.0§01.2"), self.pick("§§§-0§-rc.1§+b")].concat(),
            'V' => {
                let mut bound = || {
                    let operator = self.pick("§=§!=§>§<§>=§<=§~§^§>= §~>");
                    [operator, self.pick("*§1§1.x§1.2§1.2.x§1.2.3§0§0.0§0.2§0.0.3§v2.0.0"), self.pick("§§-0§-rc.2")].concat()
                };
                let (first, second) = (bound(), bound());
                if self.rng.bool() { first } else { [first, self.pick(" §, §,§ || § - "), second].concat() }
            }
            'u' => [
                self.pick("https://§https://§//§§HTTP://u:p%40@§mailto:§x://u@"),
                self.pick("example.org§example.org:8080§[::1]:80§§a b"),
                self.several("§/§/a b§/%41§?q=1&r§#f g§/é§:§%", 3),
            ]
            .concat(),
            'L' => self.several("2006§06§-01§-02§Jan§January§Mon§ _2§T15§:04§:05§.000§.999§ 3PM§Z07:00§-0700§ MST§ 002§x", 5),
            'E' => self.several("2024§99§-02§-30§-01§feb§Mon§  3§T23§:59§.25§ 4PM§Z§+01:00§-0230", 4),
            'Z' => self.pick("UTC§Local§Europe/Berlin§Asia/Kolkata§Nowhere§"),
            _ => self.several("1h§90m§2.5s§10000h§-§x", 2),
        }
    }
}
