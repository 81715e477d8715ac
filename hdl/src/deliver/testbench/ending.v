
    // The run goes on a little after the last result, so that a stray beat would show.
    wire models_finished = @finished@;
    always @(posedge aclk) begin : ending
        integer array;
        reg finished;
        cycle <= cycle + 1;
        aresetn <= cycle >= 3;
        finished = models_finished;
        for (array = INPUTS; array < ARRAYS; array = array + 1)
            finished = finished && delivered[array] == jobs;
        if (finished && cycle > last_cycle + 32) begin
            $display("PASS: %0d cycles", last_cycle - first_cycle + 1);
            $finish;
        end else if (cycle > last_cycle + 64'd@cycle_limit@ * (stalling ? 16 : 1)) begin
            $display("FAIL: the design hangs: nothing has ended since cycle %0d", last_cycle);
            fail;
        end
    end
endmodule
