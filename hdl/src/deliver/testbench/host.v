
    // The AXI4-Lite master. While `host_busy` is 0, a model may call `host_write` or `host_read`;
    // when it is 0 again, the access has ended, and `host_word` holds what was read.
    reg [31:0] host_asked = 0, host_started = 0, host_answered = 0;
    reg [31:0] host_target, host_value, host_word;
    reg host_writes;
    wire host_busy = host_asked != host_answered;

    task automatic host_access(input writes, input [31:0] target, input [31:0] value);
        begin
            host_writes <= writes;
            host_target <= target;
            host_value <= value;
            host_asked <= host_asked + 1;
        end
    endtask

    task automatic host_write(input [31:0] target, input [31:0] value);
        host_access(1'b1, target, value);
    endtask

    task automatic host_read(input [31:0] target);
        host_access(1'b0, target, 0);
    endtask

    always @(posedge aclk) if (aresetn) begin
        if (s_axi_control_awready) s_axi_control_awvalid <= 1'b0;
        if (s_axi_control_wready) s_axi_control_wvalid <= 1'b0;
        if (s_axi_control_arready) s_axi_control_arvalid <= 1'b0;
        if (host_started != host_asked && !stalls(1000)) begin
            host_started <= host_asked;
            {s_axi_control_awaddr, s_axi_control_araddr} <= {2{host_target[@address_bits@-1:0]}};
            {s_axi_control_wstrb, s_axi_control_wdata} <= {4'hf, host_value};
            {s_axi_control_awvalid, s_axi_control_wvalid} <= {2{host_writes}};
            s_axi_control_arvalid <= !host_writes;
        end
        {s_axi_control_bready, s_axi_control_rready} <= {2{!stalls(1001)}};
        if (s_axi_control_bvalid && s_axi_control_bready || s_axi_control_rvalid && s_axi_control_rready) begin
            host_word <= s_axi_control_rdata;
            host_answered <= host_answered + 1;
        end
    end
