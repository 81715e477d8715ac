//! Turns users' names into identifiers that mean nothing else in the target language.

use std::collections::HashSet;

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

/// The identifiers in use in one scope.
#[derive(Clone, Default)]
pub(crate) struct Scope(HashSet<String>);

impl Scope {
    /// A scope in which these words, separated by white space, are taken.
    pub fn reserving(words: &str) -> Self {
        Self(words.split_whitespace().map(String::from).collect())
    }

    pub fn verilog() -> Self {
        Self::reserving(VERILOG)
    }

    /// Takes `name`, which must be an identifier, or else the first free one of `name_1`, `name_2`, …
    pub fn claim(&mut self, name: &str) -> String {
        let numbered = (1..).map(|number| format!("{name}_{number}"));
        let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
        candidates.find(|candidate| self.0.insert(candidate.clone())).expect("numbers never end")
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
