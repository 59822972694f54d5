segments: [{type: flat, length_m: 0.8}, {type: cables, count: 3}]
