package atomicfile

// ReserveAndReplace is what Create does on a system without unnamed files.
var ReserveAndReplace = Dir.reserveAndReplace
