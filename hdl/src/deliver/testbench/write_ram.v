
    // The RAM of @port@. A job must write every word, in order.
    integer @port@_written = 0;
    always @(posedge aclk) if (aresetn) begin : @port@_ram
        integer left, lane;
        require_known(@port@_enable, "@port@_enable");
        left = size_of(@array@, job) - @port@_written * @bytes@;
        if (@port@_enable) begin
            require_known(^@port@_data, "@port@_data");
            if (!running || done || left <= 0 || @port@_address !== @port@_written) begin
                $display("FAIL: @port@ is written at %0d, out of turn", @port@_address);
                fail;
            end
            for (lane = 0; lane < @bytes@ && lane < left; lane = lane + 1)
                put(@array@, @port@_written * @bytes@ + lane, @port@_data[8 * lane +: 8]);
            @port@_written = @port@_written + 1;
        end else if (running && done) begin
            if (left > 0) begin
                $display("FAIL: the job is done, but %0d bytes of @port@ were not written", left);
                fail;
            end
            @port@_written = 0;
        end
    end
