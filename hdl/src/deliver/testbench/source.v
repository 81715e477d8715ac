
    // Sends a packet on @port@ for each job.
    integer @port@_job = 0, @port@_array = @array@, @port@_position = 0;
    always @(posedge aclk) if (aresetn) begin : @port@_source
        integer size, count, lane;
        reg [8*@bytes@-1:0] beat;
        reg is_final;
        require_known(@port@_tready, "@port@_tready");
        if (@port@_tvalid && @port@_tready) begin
            note_start;
            if (@port@_tlast) @port@_sent <= @port@_sent + 1;
            @port@_tvalid <= 1'b0;
        end
        if ((!@port@_tvalid || @port@_tready) && @port@_job < jobs_prepared && !stalls(@number@)) begin
            if (@port@_position == 0) load(@port@_array, @port@_job);
            size = size_of(@port@_array, @port@_job);
            count = size - @port@_position < @bytes@ ? size - @port@_position : @bytes@;
            beat = 0;
            for (lane = 0; lane < count; lane = lane + 1)
                beat[8 * lane +: 8] = get(@port@_array, @port@_position + lane);
            @port@_position = @port@_position + count;
            is_final = @port@_position == size && @port@_array == @last@;
            @port@_tdata <= beat;
            @port@_tkeep <= {@bytes@{1'b1}} >> (is_final ? @bytes@ - count : 0);
            @port@_tlast <= is_final;
            @port@_tvalid <= 1'b1;
            if (is_final) @port@_job = @port@_job + 1;
            if (@port@_position == size) begin
                @port@_position = 0;
                @port@_array = @following@;
            end
        end
    end
