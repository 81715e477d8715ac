
    // The RAM of @port@. The bytes after the array are ones.
    always @(posedge aclk) if (aresetn) begin : @port@_ram
        integer left, lane;
        reg [8*@bytes@-1:0] word;
        require_known(@port@_enable, "@port@_enable");
        if (@port@_enable) begin
            left = size_of(@array@, job) - @port@_address * @bytes@;
            if (!running || done || left <= 0) begin
                $display("FAIL: @port@ is read at %0d, outside its array or its job", @port@_address);
                fail;
            end
            word = ~0;
            for (lane = 0; lane < @bytes@ && lane < left; lane = lane + 1)
                word[8 * lane +: 8] = get(@array@, @port@_address * @bytes@ + lane);
            @port@_data <= word;
        end
    end
