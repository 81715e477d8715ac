
    task fail;
`ifdef VERILATOR
        $stop;
`else
        $fatal(1);
`endif
    endtask

    // The files hold a number on each line; a complex element takes two lines.
    integer number_bytes [0:ARRAYS-1];
    integer numbers_per_element [0:ARRAYS-1];
    reg [127:0] infinity [0:ARRAYS-1];

    task automatic read_number(input integer array, output [127:0] number);
        integer file;
        begin
            file = files[array];
            if ($fscanf(file, "%h", number) != 1) begin
                $display("FAIL: the file of %0s ends too soon", names[array]);
                fail;
            end
        end
    endtask

    task automatic load(input integer array, input integer job);
        integer position;
        reg [127:0] number;
        for (position = 0; position < size_of(array, job); position = position + 1) begin
            if (position % number_bytes[array] == 0) read_number(array, number);
            put(array, position, number[7:0]);
            number = number >> 8;
        end
    endtask

    function automatic is_nan(input integer array, input [127:0] number);
        is_nan = infinity[array] != 0
            && (number & ~(128'd1 << 8 * number_bytes[array] - 1)) > infinity[array];
    endfunction

    task automatic unload(input integer array, input integer job);
        integer count, lane;
        reg [127:0] expected, actual;
        for (count = 0; count < size_of(array, job) / number_bytes[array]; count = count + 1) begin
            read_number(array, expected);
            actual = 0;
            for (lane = number_bytes[array] - 1; lane >= 0; lane = lane - 1)
                actual = {actual[119:0], get(array, count * number_bytes[array] + lane)};
            if (actual !== expected && !(is_nan(array, actual) && is_nan(array, expected))) begin
                $display("FAIL: element %0d of %0s holds %0h, not %0h",
                         count / numbers_per_element[array], names[array], actual, expected);
                fail;
            end
        end
    endtask

    initial begin
        stalling = $value$plusargs("stalls=%d", seed);
        lengths[0] = @length@;
@descriptions@
    end
