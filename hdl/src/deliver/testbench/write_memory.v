
    // Memory takes the beats of @port@ once it has their address, and answers @latency@ cycles later.
    reg @port@_held = 1'b0;
    reg [9*@bytes@+1:0] @port@_offered;
    wire [9*@bytes@+1:0] @port@_offer = {@port@_wvalid, @port@_wlast, @port@_wstrb, @port@_wdata};
    always @(posedge aclk) if (aresetn) begin : @port@_memory
        integer lane, count;
        require_known(@port@_wvalid, "@port@_wvalid");
        if (starting) @port@_moved = 0;
        if (@port@_held && @port@_offer !== @port@_offered
            || @port@_beat != 0 && !@port@_wvalid || @port@_bvalid && @port@_bready !== 1'b1) begin
            $display("FAIL: @port@ changes a beat or holds up the bus in cycle %0d", cycle);
            fail;
        end
        if (@port@_wvalid && @port@_wready) begin
            require_known(^@port@_offer, "a beat of @port@");
            count = size_of(@array@, job) - @port@_moved;
            if (count > @bytes@) count = @bytes@;
            @port@_beat = (@port@_beat + 1) % @port@_beats[@port@_served];
            if (@port@_wlast != (@port@_beat == 0) || @port@_wstrb != {@bytes@{1'b1}} >> @bytes@ - count) begin
                $display("FAIL: @port@ has wlast %b and wstrb %h at byte %0d of job %0d",
                         @port@_wlast, @port@_wstrb, @port@_moved, job);
                fail;
            end
            for (lane = 0; lane < count; lane = lane + 1)
                put(@array@, @port@_moved + lane, @port@_wdata[8 * lane +: 8]);
            @port@_moved = @port@_moved + count;
            @port@_due[@port@_served] = cycle + @latency@ - 1;
            if (@port@_wlast) @port@_served = @port@_served + 1;
        end
        if (running && interrupt && (@port@_moved != size_of(@array@, job)
                                     || @port@_answered != @port@_asked || @port@_bvalid)) begin
            $display("FAIL: job %0d is done before @port@ has been written", job);
            fail;
        end
        @port@_bvalid <= 1'b0;
        if (@port@_answered != @port@_served && cycle >= @port@_due[@port@_answered]
            && !stalls(3 * @array@ + 1)) begin
            @port@_bvalid <= 1'b1;
            @port@_answered <= @port@_answered + 1;
        end
        @port@_held <= @port@_wvalid && !@port@_wready;
        @port@_offered <= @port@_offer;
        @port@_wready <= (@port@_served != @port@_asked || @port@_awvalid && @port@_awready)
            && !stalls(3 * @array@ + 2);
    end
