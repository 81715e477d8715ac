// Checks @top@ on one job, prints PASS or FAIL, and exits with an error if it fails. Run it in the
// directory of its .hex files, with +stalls=SEED for random pauses on every bus:
//
//     $ iverilog -o @top@_tb @top@_tb.v @top@.v && vvp @top@_tb
//     $ verilator --binary --top-module @top@_tb @top@_tb.v @top@.v && obj_dir/V@top@_tb
module @top@_tb;
    reg aclk = 1'b0;
    always #5 aclk <= ~aclk;
    @top@_bench bench (.aclk(aclk));
endmodule

