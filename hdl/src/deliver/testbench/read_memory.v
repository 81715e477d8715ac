
    // Memory answers @port@ @latency@ cycles after each request. The bytes after the array are ones.
    always @(posedge aclk) if (aresetn) begin : @port@_memory
        integer lane, beats;
        reg [8*@bytes@-1:0] beat;
        reg is_new;
        if (starting) begin
            load(@array@, job);
            @port@_moved = 0;
        end
        if (@port@_rvalid && @port@_rready !== 1'b1) begin
            $display("FAIL: @port@ holds up the bus in cycle %0d", cycle);
            fail;
        end
        is_new = @port@_arvalid && @port@_arready;
        if (is_new) @port@_due[@port@_asked] = cycle + @latency@ - 1;
        @port@_rvalid <= 1'b0;
        if ((@port@_served != @port@_asked || is_new) && cycle >= @port@_due[@port@_served]
            && !stalls(3 * @array@ + 1)) begin
            beats = @port@_served == @port@_asked ? @port@_arlen + 1 : @port@_beats[@port@_served];
            beat = ~0;
            for (lane = 0; lane < @bytes@ && @port@_moved + lane < size_of(@array@, job); lane = lane + 1)
                beat[8 * lane +: 8] = get(@array@, @port@_moved + lane);
            @port@_moved = @port@_moved + @bytes@;
            @port@_beat = (@port@_beat + 1) % beats;
            {@port@_rvalid, @port@_rlast, @port@_rdata} <= {1'b1, @port@_beat == 0, beat};
            if (@port@_beat == 0) @port@_served <= @port@_served + 1;
        end
        @port@_answered <= @port@_served;
    end
