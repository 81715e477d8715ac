//! Turns users' names into identifiers that mean nothing else in the target language.

use std::collections::HashMap;

/// Reserved by IEEE 1800, since many tools read every file as SystemVerilog.
const VERILOG: &str = "accept_on alias always always_comb always_ff always_latch and assert assign \
    assume automatic before begin bind bins binsof bit break buf bufif0 bufif1 byte case casex \
    casez cell chandle checker class clocking cmos config const constraint context continue cover \
    covergroup coverpoint cross deassign default defparam design disable dist do edge else end \
    endcase endchecker endclass endclocking endconfig endfunction endgenerate endgroup \
    endinterface endmodule endpackage endprimitive endprogram endproperty endsequence endspecify \
    endtable endtask enum event eventually expect export extends extern final first_match for \
    force foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff \
    ifnone ignore_bins illegal_bins implements implies import incdir include initial inout input \
    inside instance int integer interconnect interface intersect join join_any join_none large let \
    liblist library local localparam logic longint macromodule mailbox matches medium modport \
    module nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or \
    output package packed parameter pmos posedge primitive priority process program property \
    protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc \
    randcase randsequence rcmos real realtime ref reg reject_on release repeat restrict return \
    rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with \
    scalared semaphore sequence shortint shortreal showcancelled signed small soft solve specify \
    specparam static string strong strong0 strong1 struct super supply0 supply1 sync_accept_on \
    sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 \
    tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until \
    until_with untyped use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 \
    while wildcard wire with within wor xnor xor bool wone wreal";

/// The keywords of C and C++, and what compilers and the usual headers define.
const C: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char \
    char8_t char16_t char32_t class co_await co_return co_yield compl concept const const_cast \
    consteval constexpr constinit continue decltype default delete do double dynamic_cast else \
    enum explicit export extern false float for friend goto if inline int long mutable namespace \
    new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast \
    struct switch template this thread_local throw true try typedef typeid typename typeof union \
    unsigned using virtual void volatile wchar_t while xor xor_eq \
    EOF I NULL SIZE_MAX complex errno i386 intptr_t linux offsetof ptrdiff_t size_t stderr stdin \
    stdout uintptr_t unix";

const PYTHON: &str = "False None True and as assert async await break class continue def del elif \
    else except finally for from global if import in is lambda nonlocal not or pass raise return \
    try while with yield";

/// MATLAB's limit is 63 characters, and generated names add suffixes.
const LONGEST: usize = 40;

/// The ASCII letters and digits of `name`, joined by single underscores and led by a letter.
///
/// The result is safe in identifiers, comments, strings and file names, but may be a keyword.
pub(crate) fn plain(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut plain = words.collect::<Vec<_>>().join("_");
    if !plain.starts_with(|c: char| c.is_ascii_alphabetic()) {
        plain.insert(0, 'x');
    }
    plain.truncate(LONGEST);
    plain.trim_end_matches('_').into()
}

/// The identifiers in use in one scope, each with the last number that was put after it.
#[derive(Clone, Default)]
pub(crate) struct Scope(HashMap<String, usize>);

impl Scope {
    /// A scope in which these words, separated by white space, are taken.
    pub fn reserving(words: &str) -> Self {
        Self::default().and(words)
    }

    pub fn verilog() -> Self {
        Self::reserving(VERILOG)
    }

    pub fn c() -> Self {
        let sized = [8, 16, 32, 64].map(|bits| {
            format!(" int{bits}_t uint{bits}_t INT{bits}_MIN INT{bits}_MAX UINT{bits}_MAX")
        });
        Self::reserving(C).and(&sized.concat())
    }

    pub fn python() -> Self {
        Self::reserving(PYTHON)
    }

    /// This scope with more words taken.
    pub fn and(mut self, words: &str) -> Self {
        self.0.extend(words.split_whitespace().map(|word| (word.into(), 0)));
        self
    }

    /// Takes `name`, which must be an identifier, or else the first free one of `name_1`, `name_2`, …
    pub fn claim(&mut self, name: &str) -> String {
        let mut candidate = name.to_owned();
        while self.0.contains_key(&candidate) {
            let number = self.0.entry(name.into()).or_default();
            *number += 1;
            candidate = format!("{name}_{number}");
        }
        self.0.insert(candidate.clone(), 0);
        candidate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_an_identifier() {
        assert_eq!(plain("gain (dB)"), "gain_dB");
        assert_eq!(plain("2nd*/\n`define"), "x2nd_define");
        assert_eq!(plain("größe"), "gr_e");
        assert_eq!(plain(""), "x");
    }

    #[test]
    fn keywords_and_repeats_are_numbered() {
        let mut scope = Scope::verilog();
        assert_eq!(["wire", "a", "a"].map(|name| scope.claim(name)), ["wire_1", "a", "a_1"]);
    }
}
