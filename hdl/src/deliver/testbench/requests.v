
    // The bursts that @port@ has asked for. They must follow each other through its array.
    integer @port@_beats [0:1023];
    reg [63:0] @port@_due [0:1023];
    reg [9:0] @port@_asked = 0, @port@_served = 0, @port@_answered = 0;
    integer @port@_promised = 0, @port@_moved = 0, @port@_beat = 0;
    reg @port@_waited = 1'b0;
    reg [72:0] @port@_before;
    wire [72:0] @port@_now = {@channel@valid, @channel@len, @channel@addr};
    always @(posedge aclk) if (aresetn) begin : @port@_requests
        integer bytes;
        require_known(@channel@valid, "@channel@valid");
        if (@port@_waited && @port@_now !== @port@_before) begin
            $display("FAIL: @port@ changed a request that was waiting, in cycle %0d", cycle);
            fail;
        end
        if (starting) @port@_promised <= 0;
        if (@channel@valid && @channel@ready) begin
            require_known(^@port@_now, "a request of @port@");
            bytes = (@channel@len + 1) * @bytes@;
            if (!running || @channel@addr != base_of(@array@, @bytes@) + @port@_promised
                || @port@_promised + bytes - @bytes@ >= size_of(@array@, job)
                || @channel@len >= @burst@ || @channel@addr % 4096 + bytes > 4096
                || 1 << @channel@size != @bytes@ || @channel@burst != 1) begin
                $display("FAIL: @port@ asks for %0d bytes at %h", bytes, @channel@addr);
                fail;
            end
            @port@_promised <= @port@_promised + bytes;
            @port@_beats[@port@_asked] <= @channel@len + 1;
            @port@_asked <= @port@_asked + 1;
        end
        @port@_waited <= @channel@valid && !@channel@ready;
        @port@_before <= @port@_now;
        @channel@ready <= @port@_asked + 10'd2 != @port@_answered
            && @port@_asked + 10'd1 != @port@_answered && !stalls(3 * @array@);
    end
