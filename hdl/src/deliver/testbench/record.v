
    task fail;
        $finish;
    endtask

    // The files hold each job's bytes in turn, padded to whole words.
    task automatic load(input integer array, input integer job);
        integer file, count, words;
        reg [63:0] word;
        begin
            file = files[array];
            words = (size_of(array, job) + 7) / 8;
            for (count = 0; count < words; count = count + 1)
                if ($fread(word, file) == 8)
                    store[first_word[array] + count] = {word[7:0], word[15:8], word[23:16],
                        word[31:24], word[39:32], word[47:40], word[55:48], word[63:56]};
        end
    endtask

    task automatic unload(input integer array, input integer job);
        integer file, count, words;
        begin
            file = files[array];
            words = (size_of(array, job) + 7) / 8;
            for (count = 0; count < words; count = count + 1)
                $fwrite(file, "%u", store[first_word[array] + count]);
            $fflush(file);
            $display("ended %0d %0d", job, cycle - first_cycle + 1);
        end
    endtask

    initial begin
        stalling = $value$plusargs("stalls=%d", seed);
        if ($value$plusargs("jobs=%d", jobs)) $readmemh("lengths.hex", lengths, 0, jobs - 1);
@descriptions@
    end
