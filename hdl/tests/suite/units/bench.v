// Gives the bench one line of operands.hex on each cycle, and prints its results.
`timescale 1ns / 1ps
module run;
    parameter OPERAND_BYTES = 1, RESULT_BYTES = 1, CYCLES = 1;
    reg aclk = 0;
    reg [8*OPERAND_BYTES-1:0] records [0:CYCLES-1];
    reg [8*OPERAND_BYTES-1:0] operands;
    wire [8*RESULT_BYTES-1:0] results;
    integer cycle;

    bench bench (.aclk(aclk), .operands(operands), .results(results));

    initial begin
        $readmemh("operands.hex", records);
        for (cycle = 0; cycle < CYCLES; cycle = cycle + 1) begin
            operands = records[cycle];
            #1 aclk = 1;
            #1 aclk = 0;
            $display("%h", results);
        end
    end
endmodule
