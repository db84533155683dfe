L0:
(W)     jmpi                                 L56                                
L16:
        .inline_inst 0x00100304 0x0A100204 0x0A050AA0 0x001000C0 // @reading(d7085d9c) add (16|M0) r10.0<1>:f r2.0<1;1,0>:f r3.0<1;1,0>:f
        // @bytes 6100007414040001 // @reading(736d3346) mov (16|M0) r20.0<1>:d r4.0<1;1,0>:d {Compacted}
        .inline_inst 0x00000000 0x00000000 0x00000000 0x0000007F
L56:
        illegal                
        // @bytes 0000000000000000
