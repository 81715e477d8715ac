// Watches a channel. The solver chooses every input in every cycle, resets too, and the first state.
module harness (
    input wire aclk,
    input wire aresetn,
    // Follow the word that enters now, unless one is being followed.
    input wire watch_next
);
@signals@

    wire watch_enters = watch_in_valid && watch_in_ready;
    wire watch_leaves = watch_out_valid && watch_out_ready;
    reg watch_following, watch_in_waited, watch_out_waited;
    reg [@bits@-1:0] watch_word, watch_in_before, watch_out_before;
    reg [5:0] watch_inside, watch_ahead, watch_idle;
    wire watch_picks = watch_enters && watch_next && !watch_following;
    wire [5:0] watch_place = watch_picks ? watch_inside : watch_ahead;
    wire watch_due = (watch_picks || watch_following) && watch_place == 0 && watch_leaves;

    always @(posedge aclk) begin
        watch_in_before <= watch_in_data;
        watch_out_before <= watch_out_data;
        if (watch_picks) watch_word <= watch_in_data;
        watch_ahead <= watch_place - watch_leaves;
        watch_following <= aresetn && (watch_picks || watch_following) && !watch_due;
        watch_in_waited <= aresetn && watch_in_valid && !watch_in_ready;
        watch_out_waited <= aresetn && watch_out_valid && !watch_out_ready;
        watch_inside <= aresetn ? watch_inside + watch_enters - watch_leaves : 0;
        if (!aresetn || watch_enters || watch_leaves) watch_idle <= 0;
        else if (watch_out_ready && (watch_in_valid || watch_inside != 0)) watch_idle <= watch_idle + 1;
    end

    // The sender holds a word until it is taken.
    (* keep *) wire assumed = !aresetn || !watch_in_waited || watch_in_valid && watch_in_data == watch_in_before;

    (* keep *) wire invents = aresetn && watch_out_valid && watch_inside == 0 && !watch_in_valid
        || aresetn && watch_leaves && watch_inside == 0 && !watch_enters;
    (* keep *) wire corrupts = aresetn && watch_due && watch_out_data != (watch_picks ? watch_in_data : watch_word);
    (* keep *) wire wavers = aresetn && watch_out_waited && !(watch_out_valid && watch_out_data == watch_out_before);
    (* keep *) wire sticks = aresetn && watch_idle > @latency@;
    (* keep *) wire breaks = invents || corrupts || wavers || sticks;
endmodule
