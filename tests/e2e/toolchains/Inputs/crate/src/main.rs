extern "C" {
    fn triple(n: i32) -> i32;
}

fn main() {
    let count = std::env::args().count() as i32;
    println!("{}", unsafe { triple(count + 13) });
}
