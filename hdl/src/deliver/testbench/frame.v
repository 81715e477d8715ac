    localparam ARRAYS = @arrays@, INPUTS = @inputs@;

    // With +stalls=SEED, every bus model pauses at random.
    integer jobs = 1;
    reg [31:0] seed = 0;
    reg stalling = 1'b0;
    reg [31:0] lengths [0:@last_job@];

    reg aresetn = 1'b0;
    reg [63:0] cycle = 0, first_cycle = 0, last_cycle = 0;

    // The arrays of the jobs in hand, inputs first. Each has whole words to itself.
    reg [63:0] store [0:@last_word@];
    integer first_word [0:ARRAYS-1];
    integer fixed_bytes [0:ARRAYS-1];
    integer bytes_per_length [0:ARRAYS-1];
    integer files [0:ARRAYS-1];
    reg [8*40-1:0] names [0:ARRAYS-1];
    // For each output, the jobs that have delivered it.
    integer delivered [0:ARRAYS-1];

    // Enters an array, whose file has just been opened.
    integer opened;
    task automatic describe(input integer array, input [8*40-1:0] name, input integer word,
                            input integer fixed, input integer per_length);
        begin
            names[array] = name;
            first_word[array] = word;
            fixed_bytes[array] = fixed;
            bytes_per_length[array] = per_length;
            files[array] = opened;
            delivered[array] = 0;
            if (opened == 0) begin
                $display("FAIL: cannot open the file of %0s", name);
                fail;
            end
        end
    endtask

    function automatic integer size_of(input integer array, input integer job);
        size_of = fixed_bytes[array] + bytes_per_length[array] * lengths[job];
    endfunction

    function automatic [7:0] get(input integer array, input integer position);
        get = store[first_word[array] + (position >> 3)] >> {position[2:0], 3'd0};
    endfunction

    task automatic put(input integer array, input integer position, input [7:0] value);
        reg [63:0] word;
        begin
            require_known(^value, "a result");
            word = store[first_word[array] + (position >> 3)];
            word[{position[2:0], 3'd0} +: 8] = value;
            store[first_word[array] + (position >> 3)] = word;
        end
    endtask

    task automatic require_known(input parity, input [8*60-1:0] what);
`ifdef VERILATOR
        ;
`else
        if (parity !== 1'b0 && parity !== 1'b1) begin
            $display("FAIL: %0s has unknown bits in cycle %0d", what, cycle);
            fail;
        end
`endif
    endtask

    function automatic [31:0] scramble(input [31:0] count, input [31:0] model);
        reg [31:0] mixed;
        begin
            mixed = (count + (seed + (model << 20)) * 32'h9e3779b9) * 32'h85ebca6b;
            scramble = (mixed ^ (mixed >> 15)) * 32'hc2b2ae35;
        end
    endfunction

    // Whether the model with this number pauses now. Every 32 cycles it draws how often it does:
    // never, a quarter or three quarters of the time, or always.
    function automatic stalls(input [31:0] model);
        reg [1:0] often, draw;
        begin
            stalls = 1'b0;
            if (stalling) begin
                often = scramble(~(cycle >> 5), model) >> 30;
                draw = scramble(cycle, model) >> 30;
                stalls = often[1] + often > draw;
            end
        end
    endfunction

    // Cycles count from the first call of this, to the last of `deliver`.
    task note_start;
        if (first_cycle == 0) first_cycle = cycle;
    endtask

    // A model has put the whole of an output's next job in the store.
    task automatic deliver(input integer array);
        begin
            last_cycle = cycle;
            unload(array, delivered[array]);
            delivered[array] = delivered[array] + 1;
        end
    endtask
