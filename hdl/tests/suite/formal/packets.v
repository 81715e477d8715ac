    // A stream of three bytes in beats of two, seen as a channel of whole packets. Any beats may
    // come. A wrong packet counts once it shows, and must give a result that is one byte short.
    reg [1:0] beats_in;
    reg second_out, first_in_whole;
    reg [15:0] first_in;
    reg [18:0] first_out;
    // The harness watches the result's last beat, so a first beat that wavers spoils the result.
    reg waited, wavered;
    reg [19:0] out_before;
    wire [19:0] out_now = {m_axis_tvalid, m_axis_tlast, m_axis_tkeep, m_axis_tdata};
    wire decides = beats_in == 1 || beats_in == 0 && s_axis_tlast;
    wire is_right = beats_in == 1 && first_in_whole && s_axis_tlast && s_axis_tkeep == 2'b01;
    wire [28:0] packet = is_right ? {5'b01011, s_axis_tdata[7:0], first_in} : {5'b00011, 24'd0};
    wire [23:0] contents = m_axis_tkeep[0] ? {m_axis_tdata[7:0], first_out[15:0]} : 24'd0;
    wire misframed = first_out[18] || !m_axis_tlast || wavered;
    wire [28:0] result = {m_axis_tkeep, misframed, first_out[17:16], contents};
    always @(posedge aclk) begin
        if (s_axis_tvalid && s_axis_tready) begin
            beats_in <= s_axis_tlast ? 0 : beats_in == 0 ? 1 : 2;
            {first_in_whole, first_in} <= {&s_axis_tkeep, s_axis_tdata};
        end
        if (m_axis_tvalid && m_axis_tready) begin
            second_out <= !second_out;
            first_out <= out_now[18:0];
        end
        {waited, out_before} <= {m_axis_tvalid && !m_axis_tready, out_now};
        if (waited && out_now != out_before) wavered <= 1'b1;
        if (!aresetn) {beats_in, second_out, waited, wavered} <= 0;
    end
