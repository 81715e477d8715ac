
    // Raises `run` for each job, and takes the outputs when the design is done.
    integer job = 0;
    reg running = 1'b0;
    always @(posedge aclk) if (aresetn) begin : runner
        integer array;
        require_known(done, "done");
        run <= 1'b0;
        if (run) begin
            note_start;
            running <= 1'b1;
        end else if (running && done) begin
            for (array = INPUTS; array < ARRAYS; array = array + 1) deliver(array);
            job <= job + 1;
            running <= 1'b0;
        end else if (!running && job < jobs && !stalls(0)) begin
            for (array = 0; array < INPUTS; array = array + 1) load(array, job);
            run <= 1'b1;
        end
    end
