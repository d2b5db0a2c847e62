import base64
import io

import zxingcpp
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from PIL import Image
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.core import errors

MAX_SIDE = 2000


class FrameSerializer(serializers.Serializer):
    image = serializers.CharField(help_text=f"A JPEG in Base64, at most {MAX_SIDE} pixels a side.")


class BarcodesSerializer(serializers.Serializer):
    codes = serializers.ListField(child=serializers.CharField())


def _picture(encoded: str) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(base64.b64decode(encoded)), formats=["JPEG"])
        if max(image.size) <= MAX_SIDE:
            return image.convert("L")
    except (ValueError, OSError, Image.DecompressionBombError):
        pass
    raise errors.invalid(_("Send a JPEG of at most %(limit)s pixels a side.") % {"limit": MAX_SIDE})


class BarcodeView(APIView):
    @extend_schema(request=FrameSerializer, responses={200: BarcodesSerializer})
    def post(self, request: Request) -> Response:
        """The barcodes in a camera frame. Many phone browsers cannot read them themselves. Nothing is stored."""
        frame = FrameSerializer(data=request.data)
        frame.is_valid(raise_exception=True)
        found = zxingcpp.read_barcodes(_picture(frame.validated_data["image"]))
        return Response({"codes": list(dict.fromkeys(barcode.text for barcode in found))})
