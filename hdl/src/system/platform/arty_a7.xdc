# Pins of Digilent's Arty A7-35, revisions D and E. NOT TRIED ON A BOARD.
# The reset is BTN0, and the lamps are LD4 and LD5.
set_property PACKAGE_PIN E3 [get_ports clock]
set_property PACKAGE_PIN D9 [get_ports reset_button]
set_property PACKAGE_PIN A9 [get_ports uart_rx]
set_property PACKAGE_PIN D10 [get_ports uart_tx]
set_property PACKAGE_PIN H5 [get_ports listening_led]
set_property PACKAGE_PIN J5 [get_ports trap_led]
set_property IOSTANDARD LVCMOS33 [get_ports {clock reset_button uart_rx uart_tx listening_led trap_led}]

create_clock -name clock -period 10.0 [get_ports clock]
set_false_path -from [get_ports {reset_button uart_rx}]
set_false_path -to [get_ports {uart_tx listening_led trap_led}]
