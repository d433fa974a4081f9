//! Our materials against Ogre's own pictures of them.

use crate::support::*;

#[test]
fn both_backends_draw_what_ogre_draws() {
    let (folder, mut compared, mut wrong) = (Folder::with_cases(), 0, Vec::new());
    for (shape, backend) in [("quad", "fixed"), ("quad", "shader"), ("sphere", "fixed"), ("sphere", "shader")] {
        folder
            .ok(&format!("render cases.material --shape {shape} --size 64x64 --time 1.1 --backend {backend} -o ours"));
        for entry in std::fs::read_dir(ogre_folder().join(shape)).unwrap().map(Result::unwrap) {
            // One value in a hundred may be far off, for edges.
            let apart = difference(&open(&entry.path()), &open(&folder.path("ours").join(entry.file_name())), 0.99);
            wrong.extend((apart > 3).then(|| format!("{:?} on a {shape}, {backend}: {apart}", entry.file_name())));
            compared += 1;
        }
    }
    assert_eq!((compared, wrong), (76, Vec::new()));
}
