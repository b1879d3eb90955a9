"""Operations on whole images: resampling, acquisition, blur, noise and colour."""
