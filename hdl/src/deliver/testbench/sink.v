
    // Receives a packet on @port@ for each job, and checks the rules of AXI4-Stream.
    integer @port@_position = 0;
    reg @port@_waited = 1'b0;
    reg [9*@bytes@+1:0] @port@_before;
    wire [9*@bytes@+1:0] @port@_now = {@port@_tvalid, @port@_tlast, @port@_tkeep, @port@_tdata};
    always @(posedge aclk) if (aresetn) begin : @port@_sink
        integer left, count, lane;
        require_known(@port@_tvalid, "@port@_tvalid");
        if (@port@_waited && @port@_now !== @port@_before) begin
            $display("FAIL: @port@ changed a beat that was waiting, in cycle %0d", cycle);
            fail;
        end
        if (@port@_tvalid && delivered[@array@] == jobs) begin
            $display("FAIL: @port@ offers a beat after the last job's");
            fail;
        end else if (@port@_tvalid && @port@_tready) begin
            require_known(^@port@_now, "a beat of @port@");
            left = size_of(@array@, delivered[@array@]) - @port@_position;
            count = left < @bytes@ ? left : @bytes@;
            if (@port@_tlast != (left == count) || @port@_tkeep != {@bytes@{1'b1}} >> @bytes@ - count) begin
                $display("FAIL: @port@ has tlast %b and tkeep %h with %0d bytes of job %0d to come",
                         @port@_tlast, @port@_tkeep, left, delivered[@array@]);
                fail;
            end
            for (lane = 0; lane < count; lane = lane + 1)
                put(@array@, @port@_position + lane, @port@_tdata[8 * lane +: 8]);
            @port@_position = left == count ? 0 : @port@_position + count;
            if (left == count) deliver(@array@);
        end
        @port@_waited <= @port@_tvalid && !@port@_tready;
        @port@_before <= @port@_now;
        @port@_tready <= !stalls(@number@);
    end
