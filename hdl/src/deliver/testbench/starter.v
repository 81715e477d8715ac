
    // Does for each job what a driver would, a step at a time.
    integer job = 0, step = 0, copied = 0;
    reg running = 1'b0;
    wire starting = s_axi_control_awvalid && s_axi_control_awready && s_axi_control_awaddr == 0;

    // Where an array lies in memory. With stalls, that is anywhere about a 4 KiB boundary.
    function automatic [63:0] base_of(input integer array, input integer beat_bytes);
        base_of = @memory@ + 64'd4096 * (job % 7 + array)
            - (stalling ? scramble(job, 2000 + array) % 40 * beat_bytes : 0);
    endfunction

    task automatic fill_window(input integer array, input [31:0] offset);
        integer lane;
        reg [31:0] word;
        begin
            if (copied == 0) load(array, job);
            word = ~0;
            for (lane = 0; lane < 4 && copied + lane < size_of(array, job); lane = lane + 1)
                word[8 * lane +: 8] = get(array, copied + lane);
            host_write(offset + copied, word);
            copied = copied + 4 < size_of(array, job) ? copied + 4 : 0;
        end
    endtask

    task automatic empty_window(input integer array, input [31:0] offset);
        integer position;
        begin
            if (copied > 0)
                for (position = copied - 4; position < copied && position < size_of(array, job);
                     position = position + 1)
                    put(array, position, host_word[8 * (position % 4) +: 8]);
            if (copied < size_of(array, job)) begin
                host_read(offset + copied);
                copied = copied + 4;
            end else begin
                deliver(array);
                copied = 0;
            end
        end
    endtask

    task automatic require_word(input [31:0] expected, input [8*20-1:0] what);
        if (host_word !== expected) begin
            $display("FAIL: the %0s register holds %h after job %0d", what, host_word, job);
            fail;
        end
    endtask

    always @(posedge aclk) if (aresetn && job < jobs) begin
        require_known(interrupt, "interrupt");
        // Only the cycles from each start to its interrupt count.
        if (starting) note_start;
        else if (first_cycle != 0 && !running) first_cycle = first_cycle + 1;
        running <= starting || running && !interrupt;
        if (!host_busy && !running) begin
            last_cycle = cycle;
            case (step)
@steps@
                default: job <= job + 1;
            endcase
            if (copied == 0) step <= step == @count@ ? 0 : step + 1;
        end
    end
