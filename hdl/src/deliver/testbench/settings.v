
    // Writes the registers in which a job differs from the one before, once that has been sent.
    integer jobs_prepared = 0, jobs_looked_up = 0;
    reg [8*@bytes@-1:0] wanted = 0, written = 0;

    task automatic want(input integer array, input integer offset);
        integer position;
        begin
            load(array, jobs_prepared);
            for (position = 0; position < size_of(array, 0); position = position + 1)
                wanted[8 * (offset + position) +: 8] = get(array, position);
        end
    endtask

    always @(posedge aclk) if (aresetn && jobs_prepared < jobs && !host_busy) begin : settings
        integer offset, other;
        if (jobs_looked_up == jobs_prepared) begin
@wishes@
            jobs_looked_up = jobs_looked_up + 1;
        end
        if (wanted == written) begin
            jobs_prepared <= jobs_prepared + 1;
        end else if (@port@_sent == jobs_prepared) begin
            offset = 0;
            for (other = 0; other < @bytes@; other = other + 4)
                if (wanted[8 * other +: 32] != written[8 * other +: 32]) offset = other;
            written[8 * offset +: 32] = wanted[8 * offset +: 32];
            host_write(offset, wanted[8 * offset +: 32]);
        end
    end
