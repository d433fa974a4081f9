//! The functions that templates can call. A matrix is passed around as the text that a script's `transform` takes.

use glam::{Mat4, Vec3};
use minijinja::value::Rest;
use minijinja::{Environment, Error, ErrorKind};

use super::lens::Lens;

pub fn add_to(environment: &mut Environment) {
    environment.add_function("sin", |degrees: f64| degrees.to_radians().sin());
    environment.add_function("cos", |degrees: f64| degrees.to_radians().cos());
    environment.add_function("atan2", |y: f64, x: f64| y.atan2(x).to_degrees());
    environment.add_function("log2", f64::log2);
    environment.add_function("translate", translate);
    environment.add_function("scale", scale);
    environment.add_function("rotate", rotate);
    environment.add_function("projector", projector);
    environment.add_function("multiply", multiply);
    environment.add_function("inverse", inverse);
    environment.add_function("apply", apply);
}

/// The 16 numbers of a matrix, row by row.
pub fn write_matrix(matrix: Mat4) -> String {
    matrix.transpose().to_cols_array().map(|number| number.to_string()).join(" ")
}

fn refusal(text: &'static str) -> Error {
    Error::new(ErrorKind::InvalidOperation, text)
}

fn read_matrix(text: &str) -> Result<Mat4, Error> {
    let numbers: Option<Vec<f32>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
    match numbers {
        Some(numbers) if numbers.len() == 16 => Ok(Mat4::from_cols_slice(&numbers).transpose()),
        _ => Err(refusal("a matrix is 16 numbers")),
    }
}

fn read_point(numbers: Vec<f64>) -> Result<Vec3, Error> {
    match numbers[..] {
        [x, y, z] => Ok(Vec3::new(x as f32, y as f32, z as f32)),
        _ => Err(refusal("a point is [x, y, z]")),
    }
}

fn translate(by: Vec<f64>) -> Result<String, Error> {
    Ok(write_matrix(Mat4::from_translation(read_point(by)?)))
}

fn scale(by: Vec<f64>) -> Result<String, Error> {
    Ok(write_matrix(Mat4::from_scale(read_point(by)?)))
}

fn rotate(degrees: f64, axis: Vec<f64>) -> Result<String, Error> {
    let axis = read_point(axis)?.normalize_or(Vec3::Z);
    Ok(write_matrix(Mat4::from_axis_angle(axis, degrees.to_radians() as f32)))
}

fn projector(from: Vec<f64>, to: Vec<f64>, fov: f64) -> Result<String, Error> {
    let lens = Lens { from: read_point(from)?, to: read_point(to)?, fov: fov as f32 };
    Ok(write_matrix(lens.to_texture()))
}

fn multiply(factors: Rest<String>) -> Result<String, Error> {
    let product: Result<Mat4, Error> = factors.iter().map(|factor| read_matrix(factor)).product();
    Ok(write_matrix(product?))
}

fn inverse(matrix: &str) -> Result<String, Error> {
    let inverse = read_matrix(matrix)?.try_inverse().ok_or_else(|| refusal("this matrix has no inverse"))?;
    Ok(write_matrix(inverse))
}

/// Transforms a point, and divides by its w.
fn apply(matrix: &str, point: Vec<f64>) -> Result<Vec<f64>, Error> {
    let moved = read_matrix(matrix)? * read_point(point)?.extend(1.0);
    Ok((moved.truncate() / moved.w.max(1e-6)).to_array().map(f64::from).to_vec())
}
